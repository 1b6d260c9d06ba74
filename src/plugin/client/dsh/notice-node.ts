/**
 * The notice of a recall and the mark of a dropped turn are rows like DSH's own. Each is an event that exists only in
 * the page, and a rule that makes its node.
 */
import type { SessionEvent } from '../../../log/events.ts'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'

export const NOTICE_KIND = 'recall-notice'
export const DROPPED_TURN_KIND = 'dropped-turn'

interface Notice {
  readonly seq: number
}

const typeOf = (kind: string): string => `${PLUGIN_NAME}/${kind}`

/** It takes the place of the given event. */
export function noticeEvent(kind: string, { seq, time }: SessionEvent, notice: Notice): SessionEvent {
  return { type: typeOf(kind), seq, time, data: { ...notice, turn: null } }
}

export const noticeDefinitions = [NOTICE_KIND, DROPPED_TURN_KIND].map((kind) => ({
  kind: typeOf(kind),
  target: 'chat',
  match: ({ type, seq }: SessionEvent) => (type === typeOf(kind) ? { id: String(seq), role: 'start' } : null),
  start: (_context: unknown, { event }: { event: SessionEvent }) => event.data,
  update: ({ state }: { state: Notice }) => state,
  buildViewNode: ({ key, id, state }: { key: string; id: string; state: Notice }) => ({
    key,
    id,
    target: 'chat',
    kind,
    anchorSeq: state.seq,
    location: { kind: 'session' },
    visibility: 'visible',
    data: state,
  }),
}))
