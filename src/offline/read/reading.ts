import type { Problem } from '../../log/problem.ts'
import type { LocatedLog, SessionPlace } from '../home/locate.ts'

/** Where a result came from, and how far it can be trusted. */
export interface Reading {
  readonly log: LocatedLog
  /** DSH would open the log. */
  readonly ok: boolean
  readonly problems: readonly Problem[]
}

/** DSH refuses the log, and something in it had to be skipped. */
export function isIncomplete({ ok, problems }: Reading): boolean {
  return !ok && problems.some(({ lost }) => lost)
}

/** Why this file may not be what DSH goes by. */
export function staleness({ isHighest, highest, besideSqlite }: SessionPlace): string[] {
  return [
    ...(isHighest ? [] : [`this is an old generation; DSH reads ${highest}`]),
    ...(besideSqlite ? ['DSH keeps these sessions in SQLite, so this file may be out of date'] : []),
  ]
}
