/** DSH 0.2 loads a turn that ends with no reason, but its page then shows no row of the session. */
import type { SessionEvent } from '../../log/events.ts'
import { isText, members } from '../../log/json.ts'
import { Rule } from '../../log/rules/ids.ts'
import { withData } from '../edits.ts'
import type { Harm, Remedy, Watch } from '../harm.ts'

function lacksReason({ type, data }: SessionEvent): boolean {
  return type === 'turn/end' && !isText(members(members(data).reason).kind)
}

const watch: Watch = (_, report) => ({
  accept(event, _change, line) {
    if (!lacksReason(event)) return
    const message = "the turn ends with no reason, so DSH's page for the session stays blank"
    report({ rule: Rule.endReason, line, seq: event.seq, message })
  },
})

const remedy: Remedy = ({ events }, note) =>
  events.map((event) => {
    if (!lacksReason(event)) return event
    note({ kind: 'turn-frame', seq: event.seq, message: 'give the end of the turn the reason that it lacks' })
    return withData(event, { reason: { kind: 'completed' } })
  })

export const endReason: Harm = { watch, remedy }
