/** One compaction at a time, from start through summary to end, within one turn or none. */
import type { JsonObject } from '../../json.ts'
import { fail, show } from '../../problem.ts'
import { Rule } from '../ids.ts'
import type { OpenCompaction, Turns } from '../turns.ts'
import { needText } from './fields.ts'

/** Stands for the id that the upgrade makes up for a compaction that began with none. */
export const UNNAMED_COMPACTION = 'unnamed'

export function checkCompactionStart({ compaction, turn }: Turns, data: JsonObject): void {
  if (compaction) fail(Rule.compactionStart, 'a compaction starts while another is open')
  if (data.turn !== (turn ?? null))
    fail(
      Rule.compactionStart,
      `a compaction names turn ${show(data.turn)}, but the open turn is ${show(turn)}`,
    )
  needText(data.compactionId, 'compactionId')
}

export function checkSummary(open: Turns, data: JsonObject): void {
  if (inItsTurn(open, data).hasSummary) fail(Rule.compactionCourse, 'a compaction has a second summary')
}

export function checkCompactionEnd(open: Turns, data: JsonObject): void {
  const { start, hasSummary } = inItsTurn(open, data)
  if (data.turn !== start.turn)
    fail(Rule.compactionCourse, "a compaction's end names another turn than its start")
  if (data.error === undefined && !hasSummary)
    fail(Rule.compactionCourse, 'a compaction ends with neither a summary nor an error')
}

export function needCompaction(
  { compaction }: Turns,
  { compactionId, sourceCommandId }: JsonObject,
): OpenCompaction {
  const start = compaction?.start
  if (
    start &&
    (start.compactionId ?? UNNAMED_COMPACTION) === compactionId &&
    start.sourceCommandId === sourceCommandId
  )
    return compaction
  return fail(Rule.compactionOwner, `compaction ${show(compactionId)} is not the open one`)
}

function inItsTurn(open: Turns, data: JsonObject): OpenCompaction {
  const compaction = needCompaction(open, data)
  if (compaction.start.turn === (open.turn ?? null)) return compaction
  return fail(Rule.compactionCourse, 'a compaction goes on outside the turn in which it started')
}
