import type { ContextItem } from '../../conversation/context.ts'
import type { Cause } from '../../conversation/diagnosis.ts'
import { type Problem, toProblem } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { FoundHarm } from '../../repair/harms.ts'

export interface VerifiedProblem extends FoundHarm {
  /** Whether a repair leaves no problem of this rule. Absent if the log is too large to try, or comes from a pipe. */
  readonly repairable?: boolean
  /** Why the session's turns fail, or will. */
  readonly cause?: Cause
  /** A drop of all these parts ends the harm. */
  readonly drop?: readonly Pick<ContextItem, 'kind' | 'seq' | 'attachment'>[]
}

export interface Opening {
  /** The verdict of the DSH that writes this format. If it is false, the first problem is the error that DSH reports. */
  readonly ok: boolean
  /** For a format before v4: whether DSH 0.2 would upgrade the log and go on with it. */
  readonly upgrades?: boolean
  /** For v4: types of event that we do not know. If a later DSH wrote them, that DSH may open the log as it is. */
  readonly unknownTypes?: readonly string[]
  /** The working directory, if it is a Windows path and this is another system. Only DSH on Windows opens such a log. */
  readonly windowsFolder?: string
}

/** Would DSH open this log? */
export interface Verdict extends Opening {
  readonly file: string
  /** The log's format version; null if its header cannot be read. */
  readonly format: number | null
  /** How many events DSH keeps, which is none of a log that it refuses. */
  readonly events: number
  readonly problems: readonly VerifiedProblem[]
  /** Whether a repair has something to change, and DSH 0.2 opens the result. Absent if none was tried. */
  readonly repairable?: boolean
  /** What is worth knowing, and no harm. */
  readonly notes?: readonly string[]
  /** For formats v1 and v2, where `ok` is partial: what it rests on. */
  readonly checked?: string
}

/** DSH 0.2's verdict, whatever the format. */
export function opens({ ok, upgrades }: Opening): boolean {
  return upgrades ?? ok
}

/** Whether the problem keeps some DSH from opening the log, as opposed to harming it. */
export function isRefusal({ severity, stage }: Problem): boolean {
  return severity === 'error' || stage !== undefined
}

const OF_PLACE = new Set<string>([
  Rule.oneEncoding,
  Rule.inSessionFolder,
  Rule.uniqueSessionId,
  Rule.namedVersion,
  Rule.properFolder,
  Rule.ownSystem,
  Rule.current,
])

/** Whether the problem lies in where the file is, or in the files around it, so that no repair helps. */
export function isOfPlace({ rule }: Problem): boolean {
  return OF_PLACE.has(rule)
}

/** Puts errors that lie outside the log's content ahead of its own problems. No repair of the log helps with them. */
export function refusedFor<Judged extends Opening & { readonly problems: readonly Problem[] }>(
  errors: readonly Problem[],
  judged: Judged,
): Judged {
  if (errors.length === 0) return judged
  return {
    ...judged,
    ok: false,
    ...('upgrades' in judged && { upgrades: false }),
    ...('events' in judged && { events: 0 }),
    ...('repairable' in judged && { repairable: false }),
    problems: [...errors, ...judged.problems],
  }
}

/** The verdict on a file that could not be read at all. */
export function unreadable(file: string, error: unknown): Verdict {
  return { file, format: null, ok: false, events: 0, problems: [whyUnreadable(error)] }
}

/** A `LogError`, or the system's refusal to read a file. Anything else is thrown again. */
export function whyUnreadable(error: unknown): Problem {
  return isSystemError(error)
    ? { rule: Rule.readable, severity: 'error', message: error.message }
    : toProblem(error)
}

export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error
}
