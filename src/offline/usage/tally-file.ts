/** What one log's own model calls cost. */
import { type ModelCall, type Usage, sumOf } from '../../conversation/turns.ts'
import type { Problem } from '../../log/problem.ts'
import { type Kin, kinOf } from '../home/family.ts'
import { type LocatedLog, sessionIdOf } from '../home/locate.ts'
import { scanConversation } from '../read/conversation.ts'
import { whyUnreadable } from '../verify/verdict.ts'
import { dayOf } from '../words.ts'

export type UsageGrouping = 'session' | 'model' | 'day'

/** Calls that are alike in all that a report tells apart. */
export interface Tally extends Pick<ModelCall, 'kind' | 'stands'> {
  /** The model or the day, if the report goes by one of them. */
  readonly key: string | null
  readonly calls: number
  readonly usage: Usage
}

export interface TalliedFile extends Kin {
  readonly file: string
  readonly title: string | null
  readonly createdAt: number
  readonly tallies: readonly Tally[]
  /** When the turns ran that are no part of the current conversation, in epoch milliseconds. */
  readonly setAsideTurns: readonly { readonly from: number; readonly to: number }[]
  /** Why some or all of the log could not be read. */
  readonly problem?: Problem
}

export async function tallyFile(
  log: LocatedLog,
  { by, since = -Infinity }: { readonly by: UsageGrouping; readonly since?: number },
): Promise<TalliedFile> {
  const { file } = log
  const keyOf = ({ model, time }: ModelCall): string | null =>
    (by === 'model' ? model : by === 'day' ? dayOf(time) : null) || null
  try {
    const { conversation, problems } = await scanConversation(log, { keep: () => undefined })
    const { header, title, turns, visibility } = conversation
    const own = conversation.calls.filter(({ inherited, time }) => !inherited && time >= since)
    const groups = Map.groupBy(own, (call) => `${call.kind} ${call.stands} ${keyOf(call)}`)
    const tallies = [...groups.values()].map((calls): Tally => {
      const first = calls[0] as ModelCall
      const usage = sumOf(calls.map((call) => call.usage))
      return { key: keyOf(first), kind: first.kind, stands: first.stands, calls: calls.length, usage }
    })
    const setAsideTurns = turns
      .filter(({ seq }) => !visibility.isVisible(seq))
      .map(({ time, end }) => ({ from: time, to: end?.time ?? time }))
    const problem = problems.find(({ lost }) => lost)
    // A header that was lost has no id.
    const id = header.id || sessionIdOf(log)
    return { ...kinOf(header), id, file, title, createdAt: header.createdAt, tallies, setAsideTurns, problem }
  } catch (error) {
    const nothing = {
      parentSession: null,
      isSubagent: false,
      title: null,
      createdAt: 0,
      tallies: [],
      setAsideTurns: [],
    }
    return { ...nothing, id: file, file, problem: whyUnreadable(error) }
  }
}
