import { type RootListing, listRoot } from '../../log/store/home.ts'
import { LogError, type Problem } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { RootRules, checkSystem } from '../../log/rules/places.ts'
import { type HomeOptions, type LocatedLog, locateHome, locateLogs } from '../home/locate.ts'
import { staleness } from '../read/reading.ts'
import { type ThreadOptions, inThreads } from '../pool/pool.ts'
import { type Verdict, refusedFor, unreadable } from './verdict.ts'

export type VerifyOptions = HomeOptions & ThreadOptions

/** Runs DSH's whole load path over one log, in a stream. A file that is no log at all gets a verdict too. */
export async function verifyLog(name: string, options: HomeOptions = {}): Promise<Verdict> {
  const verdicts = verifyLogs([name], { ...options, threads: 1 })
  const { value } = await verdicts.next()
  await verdicts.return(undefined)
  return value as Verdict
}

/**
 * A verdict for each log that the names stand for, in their order; with no name, for every session of the home.
 * Throws a `LocateError`, before any verdict, if a name stands for nothing.
 */
export async function* verifyLogs(
  names: readonly string[],
  options: VerifyOptions = {},
): AsyncGenerator<Verdict> {
  if (names.length === 0) {
    const { logs, listing } = locateHome(options)
    yield* verifyLocated(logs, options, new RootProblems(listing))
    return yield* verifyRest(listing)
  }
  const found: (LocatedLog | Verdict)[] = []
  for (const name of names)
    found.push(...(await locateLogs(name, options).catch((error: unknown) => [unreadable(name, error)])))
  const verdicts = verifyLocated(
    found.filter((item) => 'isFile' in item),
    options,
  )
  try {
    for (const item of found) yield 'isFile' in item ? ((await verdicts.next()).value as Verdict) : item
  } finally {
    await verdicts.return(undefined)
  }
}

/** Adds to each file's own verdict what its surroundings do to it. */
export async function* verifyLocated(
  logs: readonly LocatedLog[],
  options: ThreadOptions,
  rootProblems = new RootProblems(),
): AsyncGenerator<Verdict> {
  let index = 0
  for await (const verdict of inThreads('verifyFile', logs, undefined, options)) {
    const log = logs[index++] as LocatedLog
    const root = log.session?.root
    const reasons = log.session && root !== undefined ? staleness(log.session) : []
    const stale = reasons.map((message): Problem => ({ rule: Rule.current, severity: 'warning', message }))
    const errors = [
      ...rootProblems.of(log),
      ...(root === undefined ? [] : checkSystem(verdict.windowsFolder, root)),
    ]
    yield refusedFor(errors, { ...verdict, problems: [...verdict.problems, ...stale] })
  }
}

/** What the other files under a root do to a session. Given no listing, it lists the root once, for all its logs. */
export class RootProblems {
  #rules: RootRules | undefined

  constructor(listing?: RootListing) {
    this.#rules = listing && new RootRules(listing)
  }

  of({ session }: LocatedLog): Problem[] {
    if (session?.root === undefined) return []
    return (this.#rules ??= new RootRules(listRoot(session.root))).problemsOf(session.folder)
  }
}

/**
 * A verdict for each thing under the root that is not a readable session: a misplaced log, or a folder that cannot be
 * listed.
 */
export function verifyRest(listing: RootListing): Verdict[] {
  const reason = "the log lies directly in a project's folder, where DSH wants session folders only"
  return [
    ...listing.misplaced.map((file) => unreadable(file, new LogError(Rule.inSessionFolder, reason))),
    ...listing.unreadable.map(({ path, message }) => unreadable(path, new LogError(Rule.readable, message))),
  ]
}
