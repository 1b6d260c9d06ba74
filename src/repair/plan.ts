import type { SessionEvent } from '../log/events.ts'
import { type Format, formatOf } from '../log/formats.ts'
import { type Problem, toProblem } from '../log/problem.ts'
import { renumber } from '../log/renumber.ts'
import { admitRow } from '../log/rules/admission.ts'
import { Fold } from '../surface-fold/fold.ts'
import { ADDED } from './edits.ts'
import type { Fix, Harm, HarmedLog, Surroundings, WholeLog } from './harm.ts'
import { HARMS } from './harms.ts'
import { bookkeeping } from './harms/bookkeeping.ts'

export interface RepairPlan extends WholeLog {
  /** Empty if the events are the ones that were given. Each names a seq as it was given. */
  readonly fixes: readonly Fix[]
}

/** One problem can hide another, and the rules report only so many at a time. Most logs need one round. */
const MOST_ROUNDS = 50

/**
 * Repairs the events of a log, given in the order of the file.
 * 1. No message is dropped, and whatever was recalled, cut or edited stays so.
 * 2. An event keeps its seq unless one has to go in before it or change places with it. DSH's projection cache,
 *    forks, upload receipts and other plugins' files all hold seqs, and we can follow only those inside the log.
 * 3. Planning again on the result finds nothing.
 *
 * The result is not checked: it may hold problems that no remedy fits. Throws a `LogError` for those that stop the plan.
 */
export function planRepair({ header, events }: WholeLog, around: Surroundings = {}): RepairPlan {
  const fixes: Fix[] = []
  let log = harmedLog({ header, events }, around)
  /**
   * For each event's seq now, the seq that it had in the given log, so that fixes name seqs which the user can find. An
   * added event gets the seq of the one before it. Undefined until an event moves.
   */
  let givenSeqs: number[] | undefined
  const givenSeq = (seq: number): number => givenSeqs?.[seq] ?? seq

  const applies = ({ remedy }: Harm): boolean => {
    const fixCount = fixes.length
    const result = remedy?.(log, (fix) => fixes.push(fix.seq ? { ...fix, seq: givenSeq(fix.seq) } : fix))
    if (!result || fixes.length === fixCount) return false
    const fixed = 'header' in result ? result : { header: log.header, events: result }
    const hasMoved = fixed.events.some(({ seq }, index) => seq !== index)
    let last = 0
    if (hasMoved) givenSeqs = fixed.events.map(({ seq }) => (seq === ADDED ? last : (last = givenSeq(seq))))
    log = harmedLog(hasMoved ? renumbered(fixed) : fixed, around)
    return true
  }
  for (let round = 0; round < MOST_ROUNDS; round++) {
    // `bookkeeping` throws events away, so it runs only when no other remedy has anything left to do.
    if (HARMS.filter(applies).length === 0 && !applies(bookkeeping)) break
  }
  return { header: log.header, events: log.events, fixes }
}

function harmedLog({ header, events }: WholeLog, around: Surroundings): HarmedLog {
  let found: Problem[] | undefined
  const format = formatOf(header)
  const problems = (): Problem[] =>
    (found ??= [...unadmitted(events, format), ...new Fold(header, events, { outline: true }).problems])
  return { header, events, format, around, problems }
}

/** The problems of layer A. The reader checks those rules and the fold does not, so a plan has to run them itself. */
function unadmitted(events: readonly SessionEvent[], format: Format): Problem[] {
  return (format.checksRelationships ? events : []).flatMap((event) => {
    try {
      admitRow({ ...event })
      return []
    } catch (error) {
      return toProblem(error, { seq: event.seq })
    }
  })
}

function renumbered({ header, events }: WholeLog): WholeLog {
  const format = formatOf(header)
  const places = new Map(events.map(({ seq }, index) => [seq, index]))
  const moved = events.map((event, seq): SessionEvent => {
    return { ...renumber(event, (old) => places.get(old) ?? old, format), seq }
  })
  // From v2, a marker event ends what a fork inherited, and it moves with the other events. Before v2 the header holds
  // the count, so that must be updated.
  const { seedLength } = header
  const seed = seedLength !== undefined && { seedLength: places.get(seedLength) ?? events.length }
  return { header: { ...header, ...seed }, events: moved }
}
