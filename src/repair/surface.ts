import type { SessionEvent } from '../log/events.ts'
import { replaceOp, replacedRange } from '../log/formats.ts'
import { messageOf } from '../log/messages.ts'
import { Fold } from '../surface-fold/fold.ts'
import type { HarmedLog } from './harm.ts'

const STAND_IN = { type: 'user/message', data: { id: '', role: 'user', content: [], source: { kind: '' } } }

/**
 * Passes each event through `mend`, with the fold of the mended events before it, which `mend` may also change.
 * A message takes its place on that surface even if it is malformed, since a later remedy may heal it.
 */
export function mendOverSurface(
  log: HarmedLog,
  mend: (event: SessionEvent, fold: Fold, before: SessionEvent[]) => SessionEvent,
): SessionEvent[] {
  const fold = new Fold(log.header, [], { upgrade: false })
  const mended: SessionEvent[] = []
  for (const found of log.events) {
    const event = mend(found, fold, mended)
    mended.push(event)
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
  return mended
}
