/** The notice is a row like DSH's own: an event that exists only in the page, and the rule that makes its node. */
import type { SessionEvent } from '../../../log/events.ts'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import type { ViewNotice } from '../../../conversation/view.ts'

export const NOTICE_KIND = 'recall-notice'

const TYPE = `${PLUGIN_NAME}/notice`

export function noticeEvent({ seq, time }: SessionEvent, notice: ViewNotice): SessionEvent {
  return { type: TYPE, seq, time, data: { ...notice, turn: null } }
}

export const noticeDefinition = {
  kind: TYPE,
  target: 'chat',
  match: ({ type, seq }: SessionEvent) => (type === TYPE ? { id: String(seq), role: 'start' } : null),
  start: (_context: unknown, { event }: { event: SessionEvent }) => event.data,
  update: ({ state }: { state: ViewNotice }) => state,
  buildViewNode: ({ key, id, state }: { key: string; id: string; state: ViewNotice }) => ({
    key,
    id,
    target: 'chat',
    kind: NOTICE_KIND,
    anchorSeq: state.seq,
    location: { kind: 'session' },
    visibility: 'visible',
    data: state,
  }),
}
