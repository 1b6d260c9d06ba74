import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { formatOf } from '../log/formats.ts'
import { type Problem, toProblem } from '../log/problem.ts'
import { decodeRow, encodeRows, parseRow } from '../log/codec/rows.ts'
import { admitRow } from '../log/rules/admission.ts'
import { evolve, viewOf } from './evolve.ts'
import { LoadRules } from './load-rules.ts'
import type { Surface } from './surface.ts'

/**
 * Takes events that need no open turn through the codec and every load rule, one by one, as if they were
 * appended to a log with this surface. The log itself is not judged: a newer DSH may hold events that we don't
 * know. `cited` are the earlier events, other than nodes, that the new ones refer to.
 */
export function checkAppend(
  header: SessionHeader,
  surface: Surface,
  events: readonly SessionEvent[],
  cited: readonly SessionEvent[] = [],
): Problem | undefined {
  const format = formatOf(header)
  const rules = new LoadRules(header)
  for (const event of cited) rules.remember(event)
  try {
    for (const row of encodeRows(events, format).map(parseRow)) {
      if (format.checksRelationships) admitRow(row)
      const event = decodeRow(row, format)
      if (rules.accept(viewOf(surface), event)) surface = evolve(surface, event)
    }
  } catch (error) {
    return toProblem(error)
  }
  return rules.finish()[0]
}
