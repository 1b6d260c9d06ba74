/** What a verdict comes to, in the few words that `verify` and `list` print. */
import { type Verdict, isOfPlace, opens } from '../offline/verify/verdict.ts'

export const HEALTH_STYLES = { ok: 'green', warning: 'yellow', refused: 'red' } as const
export type Health = keyof typeof HEALTH_STYLES

export function healthOf(verdict: Pick<Verdict, 'ok' | 'upgrades' | 'problems'>): Health {
  const { ok, problems } = verdict
  // A listing has the problems, but not `upgrades`.
  if (!opens(verdict) || problems.some(({ stage }) => stage)) return 'refused'
  return problems.length > 0 || !ok ? 'warning' : 'ok'
}

/** What a repair would do for the log. It is `untried` on one that is too large to try in passing. */
export function prospectOf({ repairable, format, problems }: Verdict): 'repairs' | 'untried' | 'none' {
  if (repairable !== undefined) return repairable ? 'repairs' : 'none'
  return format === null || problems.every(isOfPlace) ? 'none' : 'untried'
}
