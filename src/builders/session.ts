/** A plugin's view of a session, whether that is live in DSH or a story of the test kit. */
import type { EventDraft, SessionEvent, SessionHeader } from '../log/events.ts'
import { LogError } from '../log/problem.ts'
import { Fold } from '../surface-fold/fold.ts'
import type { SurfaceNode } from '../surface-fold/surface.ts'

export interface SessionView {
  readonly header: SessionHeader
  readonly events: readonly SessionEvent[]
  /** The model's history, each message with its seq. */
  readonly nodes: readonly SurfaceNode[]
  /** The nodes that are human messages. */
  readonly prompts: readonly SurfaceNode[]
}

/** What we use of DSH's `Session`. DSH 0.1.0 has `events`, and later ones `snapshotEvents`. */
export interface LiveSession {
  readonly header: SessionHeader
  readonly events?: readonly SessionEvent[]
  snapshotEvents?(): readonly SessionEvent[]
  append(type: string, data: unknown, place: Pick<EventDraft, 'surfaceOp' | 'sourceEventSeqs'>): unknown
}

export function isHuman({ message }: SurfaceNode): boolean {
  return message.source.kind === 'user'
}

/**
 * Shows `build` the session as it is now, and appends the events that it returns. It throws a `LogError`, and appends
 * nothing, if DSH would not open the log with them. It reads the whole log, so it suits a command better than a hook.
 */
export function appendTo(
  session: LiveSession,
  build: (view: SessionView) => readonly EventDraft[],
): readonly EventDraft[] {
  const { header } = session
  const events = session.snapshotEvents?.() ?? session.events
  if (!events) throw new TypeError('This is no session of DSH: it has neither `snapshotEvents` nor `events`.')
  const fold = new Fold(header, events)
  const { nodes } = fold.surface
  const drafts = build({ header, events, nodes, prompts: nodes.filter(isHuman) })
  const problem = fold.checkAppend(drafts)
  if (problem) throw LogError.from(problem)
  for (const { type, data, surfaceOp, sourceEventSeqs } of drafts)
    session.append(type, data, { surfaceOp, sourceEventSeqs })
  return drafts
}
