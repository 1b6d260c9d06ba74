import { Rule } from './rules/ids.ts'

/** Where in a stored log something lies. Lines count from 1, and the header is line 1. */
export interface Place {
  readonly line?: number
  readonly seq?: number
  readonly byteOffset?: number
}

/** Events that were never stored have no line. */
export function placeOf({ seq }: { readonly seq: number }, line: number | undefined): Place {
  return line === undefined ? { seq } : { line, seq }
}

/** The one value in an event, or in the header, that breaks a rule. */
export interface Spot {
  /** The keys and indexes that lead to it. */
  readonly path: readonly (string | number)[]
  /** `extra`: leaving the key out fixes it. */
  readonly fault: 'extra' | 'missing' | 'value'
  /** A neutral value that would do, where there is one. */
  readonly fallback?: unknown
}

/** Something wrong with a stored log. */
export interface Problem extends Place, Partial<Spot> {
  /** The id of the load rule, as listed in docs/load-rules.md. */
  readonly rule: string
  /** An error makes DSH refuse the log; with a warning it opens. */
  readonly severity: 'error' | 'warning'
  readonly message: string
  /** Set if the reader had to leave out something that the file holds. */
  readonly lost?: true
  /** Set on a warning if it makes DSH 0.2 refuse to upgrade the log. */
  readonly stage?: 'upgrade'
}

/** The rule id of input that is past one of our own `LIMITS`. */
export const LIMIT = Rule.limit

const UNSUPPORTED_RULES = new Set<string>([
  Rule.knownFormat,
  Rule.noRetiredSubCall,
  Rule.knownType,
  Rule.notRetired,
])

/** A broken load rule. */
export class LogError extends Error {
  override readonly name = 'LogError'
  readonly rule: string
  readonly place: Place
  /** What is wrong, without the rule and the place that `message` adds. */
  readonly reason: string
  readonly spot: Spot | undefined

  constructor(rule: string, reason: string, { line, seq, byteOffset }: Place = {}, spot?: Spot) {
    const place = {
      ...(line !== undefined && { line }),
      ...(seq !== undefined && { seq }),
      ...(byteOffset !== undefined && { byteOffset }),
    }
    super(describeProblem({ rule, message: reason, ...place }))
    this.rule = rule
    this.place = place
    this.reason = reason
    this.spot = spot
  }

  static from(problem: Problem): LogError {
    const { rule, message, path, fault, fallback } = problem
    return new LogError(rule, message, problem, path && fault && { path, fault, fallback })
  }

  /** An unsupported log may be sound: another DSH build wrote it. */
  get kind(): 'corrupt' | 'unsupported' | 'too-large' {
    if (this.rule === LIMIT) return 'too-large'
    return UNSUPPORTED_RULES.has(this.rule) ? 'unsupported' : 'corrupt'
  }
}

export function fail(rule: string, reason: string, spot?: Spot): never {
  throw new LogError(rule, reason, {}, spot)
}

/** Turns a caught `LogError` into a problem at `place`. Anything else is a bug, and is thrown again. */
export function toProblem(error: unknown, place: Place = {}): Problem {
  if (!(error instanceof LogError)) throw error
  return {
    rule: error.rule,
    severity: 'error',
    ...place,
    ...error.place,
    message: error.reason,
    ...error.spot,
  }
}

/** Runs a check, and gives the problem that it finds. */
export function problemIn(check: () => void, place: Place): Problem | undefined {
  try {
    check()
    return undefined
  } catch (error) {
    return toProblem(error, place)
  }
}

export function describeProblem({ rule, message, line, seq, byteOffset }: Omit<Problem, 'severity'>): string {
  const where = Object.entries({ line, seq, byte: byteOffset })
    .filter(([, value]) => value !== undefined)
    .map(([unit, value]) => `${unit} ${value}`)
    .join(', ')
  return `${rule}${where && ` at ${where}`}: ${message}`
}

/** A value from a log, short enough for a message. */
export function show(value: unknown): string {
  const json = JSON.stringify(value) ?? 'nothing'
  return json.length > 80 ? `${json.slice(0, 79)}…` : json
}
