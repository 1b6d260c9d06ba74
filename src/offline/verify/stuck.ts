/** Looks deeper into a log that opens but whose turns fail. That needs the whole history, so it is read again. */
import { CAUSES, type Cause, type Diagnosis } from '../../conversation/diagnosis.ts'
import { Rule } from '../../log/rules/ids.ts'
import { History } from '../../recall/tree/history.ts'
import { diagnose, neededImages } from '../../repair/stuck/diagnose.ts'
import { loadLog } from '../../surface-fold/load.ts'
import { type LocatedLog, openLog } from '../home/locate.ts'
import { surroundingsOf } from '../home/surroundings.ts'
import type { VerifiedProblem } from './verdict.ts'

/** The rule that shows a cause before any turn has failed. Every cause also shows as failing turns. */
const OWN_RULES = new Map<Cause, string>([
  ['lost-image', Rule.storedImages],
  ['malformed-message', Rule.blankPrompt],
])

/** The problems, with the cause and its cure added to the one that they belong to. */
export async function withDiagnosis(
  log: LocatedLog,
  problems: readonly VerifiedProblem[],
): Promise<readonly VerifiedProblem[]> {
  const rules = new Set(problems.map(({ rule }) => rule))
  if (![Rule.turnsSucceed, ...OWN_RULES.values()].some((rule) => rules.has(rule))) return problems
  let history!: History
  await loadLog(await openLog(log), {
    observe: (_, fold) => (history = new History(fold)).observe,
  })
  const { hasImage = () => true, isGone } = surroundingsOf(log)
  const lost = neededImages(history).flatMap(({ attachmentId }) =>
    hasImage(attachmentId) ? [] : [attachmentId],
  )
  const diagnosis = diagnose(history, new Set(lost))
  if (!diagnosis) return problems
  const isFolderBack = diagnosis.cause === 'lost-folder' && isGone?.(history.header.cwd ?? '') === false
  if (isFolderBack) return problems.filter(({ rule }) => rule !== Rule.turnsSucceed)
  const ownRule = OWN_RULES.get(diagnosis.cause) ?? ''
  const rule = rules.has(ownRule) ? ownRule : Rule.turnsSucceed
  return problems.map((problem) => (problem.rule === rule ? diagnosed(problem, diagnosis) : problem))
}

function diagnosed(problem: VerifiedProblem, { cause, cure, suspects }: Diagnosis): VerifiedProblem {
  const parts = suspects.map(({ kind, seq, attachment }) => ({
    kind,
    seq,
    ...(attachment !== undefined && { attachment }),
  }))
  return {
    ...problem,
    ...(problem.rule === Rule.turnsSucceed && { message: `${problem.message}. ${CAUSES[cause]}` }),
    cause,
    ...(cure === 'drop' && { drop: parts }),
    ...(cure === 'recall' && { recall: parts[0]?.seq }),
  }
}
