import type { SessionEvent } from '../events.ts'
import { type Problem, placeOf } from '../problem.ts'
import { Rule } from './ids.ts'

/** R6: no turn starts or ends inside a compaction. It holds only if no restart abandons that compaction later. */
export class Crossing {
  /** The fault that a restart may still excuse. At the end of the log, it stands. */
  pending: Problem | undefined

  /** Takes an event for which `Lifecycle.crossesCompaction` holds. */
  note(event: SessionEvent, line: number | undefined): void {
    const message = `${event.type} comes while a compaction is open`
    this.pending ??= { rule: Rule.noTurnInCompaction, severity: 'error', ...placeOf(event, line), message }
  }

  /** Takes every event, and gives the pending fault once it is past excuse. */
  settle({ type }: SessionEvent): Problem | undefined {
    const { pending } = this
    if (!pending) return undefined
    const stands = type === 'compaction/start' || type === 'compaction/end'
    if (stands || type === 'session/end-seed') this.pending = undefined
    return stands ? pending : undefined
  }
}
