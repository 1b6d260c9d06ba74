import { type Problem, toProblem } from '../log/problem.ts'

export interface Finding extends Problem {
  /** Whether a repair leaves no problem of this rule. Absent if the log is too large to try, or comes from a pipe. */
  readonly repairable?: boolean
}

/** Would DSH open this log? */
export interface Verdict {
  readonly file: string
  /** The log's format version; null if its header cannot be read. */
  readonly format: number | null
  /** DSH's verdict. If it is false, the first problem is an error that DSH reports. */
  readonly ok: boolean
  /** How many events DSH keeps, which is none of a log that it refuses. */
  readonly events: number
  readonly problems: readonly Finding[]
  /** For formats v1 to v3, whose verdict is partial: what it rests on. */
  readonly checked?: string
}

/** Puts errors that lie outside the log's content ahead of its own problems. */
export function refusedFor(errors: readonly Problem[], verdict: Verdict): Verdict {
  if (errors.length === 0) return verdict
  return { ...verdict, ok: false, events: 0, problems: [...errors, ...verdict.problems] }
}

/** The verdict on a file that could not be read at all. */
export function unreadable(file: string, error: unknown): Verdict {
  return { file, format: null, ok: false, events: 0, problems: [whyUnreadable(error)] }
}

/** A `LogError`, or the system's refusal to read a file. Anything else is thrown again. */
export function whyUnreadable(error: unknown): Problem {
  return isSystemError(error) ? { rule: 'IO', severity: 'error', message: error.message } : toProblem(error)
}

export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error
}
