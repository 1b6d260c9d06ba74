import type { SessionEvent } from '../log/events.ts'
import { replaceOp, replacedRange } from '../log/formats.ts'
import { messageOf } from '../log/messages.ts'
import { Fold } from '../surface-fold/fold.ts'
import type { HarmedLog } from './harm.ts'

const STAND_IN = { type: 'user/message', data: { id: '', role: 'user', content: [], source: { kind: '' } } }

/**
 * Passes each event through `fix`, with the fold of the fixed events before it, which `fix` may also change.
 * A message takes its place on that surface even if it is malformed, since a later remedy may repair it.
 */
export function fixOverSurface(
  log: HarmedLog,
  fix: (event: SessionEvent, fold: Fold, before: SessionEvent[]) => SessionEvent,
): SessionEvent[] {
  const fold = new Fold(log.header, [], { upgrade: false })
  const fixed: SessionEvent[] = []
  for (const found of log.events) {
    const event = fix(found, fold, fixed)
    fixed.push(event)
    const range = replacedRange(event)
    fold.accept({
      ...event,
      ...(log.format.surfaceRoles.has(event.type) && !messageOf(event) && STAND_IN),
      ...(range && {
        surfaceOp: replaceOp(log.format, range),
        sourceEventSeqs: fold.nodes.span(range)?.map(({ seq }) => seq),
      }),
    })
  }
  return fixed
}
