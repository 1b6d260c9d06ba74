/** What a seam is, and what happens when one does not hold. The seams themselves are listed in `seams.ts`. */
import { AsyncLocalStorage } from 'node:async_hooks'
import * as v from 'valibot'
import { members } from '../../../log/json.ts'
import type { SeamStatus, Topic, Unchecked } from '../../protocol.ts'
import { reasonOf, warn } from '../warn.ts'
import type { Context, Cordis, Given, Holders } from './types.ts'

/** How long a request waits for a helpful seam. */
const PATIENCE_MS = 10_000

/** One way to use a seam. Lines of DSH differ, so a seam may have several, and the first that is there is taken. */
interface Way<From, Args extends unknown[], Value> {
  /** A service, or one of the objects in `Given`, and then the path to the member that this way uses. */
  readonly path: string
  use(holder: unknown, ...args: Args): Value
  /** Never set. It tells the compiler what a caller passes first. */
  readonly from?: From
}

export function via<Root extends keyof Holders, Args extends unknown[], Value>(
  path: `${Root}.${string}`,
  use: (holder: Holders[Root], ...args: Args) => Value,
): Way<Root extends keyof Given ? Given[Root] : Context, Args, Value> {
  return { path, use }
}

interface Terms {
  /** The shape of the result. Without this and `resolves`, the result is of no interest. */
  readonly gives?: v.GenericSchema
  /** The shape of what the result resolves to. */
  readonly resolves?: v.GenericSchema
  /** Only some lines of DSH have this member, and on the others nothing is lost without it. */
  readonly optional?: true
  /**
   * A profile may leave a service out, and then a helpful seam has nothing to check. With this, the seam is used only
   * if the log shows that DSH had the service, so that its absence is a problem too.
   */
  readonly expected?: true
}

export interface Seam extends Terms {
  readonly kind: 'needed' | 'helpful'
  readonly topic: Topic
  /** The path of each way, or the name of an event. */
  readonly paths: readonly [string, ...string[]]
  /** Looks at the seam without using it. `given` has the objects that there are to look at. */
  status(ctx: Context, given: Partial<Given>): SeamStatus
}

/** A seam of DSH is missing, has thrown, or has given another shape. */
export class SeamError extends Error {
  readonly seam: string

  constructor(seam: string, what: string, cause?: unknown) {
    super(`DSH's ${seam} ${what}`, { cause })
    this.seam = seam
  }
}

type Ways<From, Args extends unknown[], Value> = [Way<From, Args, Value>, ...Way<From, Args, Value>[]]

/** A seam without which a request cannot be served. It throws a `SeamError` if it does not hold. */
export function needed<From, Args extends unknown[], Value>(
  terms: Terms,
  ...ways: Ways<From, Args, Value>
): Seam & ((from: From, ...args: Args) => Value) {
  const { seam, use } = define({ ...terms, kind: 'needed', topic: 'other' }, ways)
  return Object.assign(use as (from: From, ...args: Args) => Value, seam)
}

type OrNothing<Value> = Value extends Promise<infer Inner> ? Promise<Inner | undefined> : Value

/** A seam that a request can do without. If it does not hold, it gives undefined, and is noted as unchecked. */
export function helpful<From, Args extends unknown[], Value>(
  topic: Topic,
  terms: Terms,
  ...ways: Ways<From, Args, Value>
): Seam & ((from: From, ...args: Args) => OrNothing<Value> | undefined) {
  const { seam, use } = define({ ...terms, kind: 'helpful', topic }, ways)
  const useOrNote = (from: From, ...args: Args) => spare(topic, () => use(from, ...args) as Value)
  return Object.assign(useOrNote, seam)
}

function define<Args extends unknown[]>(
  terms: Terms & Pick<Seam, 'kind' | 'topic'>,
  ways: Ways<unknown, Args, unknown>,
): { seam: Seam; use: (from: unknown, ...args: Args) => unknown } {
  const { kind, topic, gives, resolves, optional, expected } = terms
  const [first, ...others] = ways
  const paths = [first.path, ...others.map(({ path }) => path)] as const
  let problem: SeamError | undefined

  const wayFrom = (from: unknown) => ways.find(({ path }) => hasMember(holderOf(from, path), path))
  const isNormalAbsence = (from: unknown): boolean =>
    optional ?? (kind === 'helpful' && paths.every((path) => holderOf(from, path) === undefined))

  function use(from: unknown, ...args: Args): unknown {
    const way = wayFrom(from)
    if (!way && kind === 'helpful' && !expected && isNormalAbsence(from)) return undefined
    if (!way) throw new SeamError(first.path, 'is missing')
    const accept = (value: unknown, shape?: v.GenericSchema): unknown => {
      if (shape) checkShape(way.path, shape, value)
      problem = undefined
      return value
    }
    const fail = (error: unknown): never => {
      throw (problem = asSeamError(way.path, error))
    }
    try {
      const value = way.use(holderOf(from, way.path), ...args)
      if (resolves) {
        const settled = kind === 'helpful' ? withDeadline(value) : Promise.resolve(value)
        return settled.then((inner) => accept(inner, resolves)).catch(fail)
      }
      // DSH exits on a rejection that nobody handles, so a method that has become async must not leave one behind.
      if (value instanceof Promise) void spare(topic, () => value.catch(fail))
      return accept(value, gives)
    } catch (error) {
      return fail(error)
    }
  }

  function status(ctx: Context, given: Partial<Given>): SeamStatus {
    const root = rootOf(first.path)
    const from = isGiven(root) ? given[root] : ctx
    const way = wayFrom(from)
    const named = { seam: (way ?? first).path, kind, topic }
    if (from === undefined) return { ...named, state: 'unknown' }
    if (!way) return { ...named, state: isNormalAbsence(from) ? 'not-offered' : 'missing' }
    return problem ? { ...named, state: 'failed', reason: problem.message } : { ...named, state: 'ok' }
  }

  return { seam: { ...terms, paths, status }, use }
}

/** An event of DSH. The listener gets only arguments of this shape, and DSH never sees it fail. */
export function event<Args extends unknown[]>(
  topic: Topic,
  name: string,
  shape: v.GenericSchema,
): Seam & ((ctx: Context, listener: (...args: Args) => unknown, options?: { prepend: true }) => () => void) {
  const { seam, hear } = defineEvent<Args>(topic, name, shape)
  const listen = (ctx: Context, listener: (...args: Args) => unknown, options?: { prepend: true }) =>
    subscribe(ctx, name, (...args) => hear(listener, args), options)
  return Object.assign(listen, seam)
}

/**
 * An event whose listeners decide something together. Ours gets the decision of those after it, and then the event's
 * arguments. It returns another decision, or undefined to leave that one be, as it also does by failing.
 */
export function waterfall<Args extends [decision: unknown, ...unknown[]]>(
  topic: Topic,
  name: string,
  shape: v.GenericSchema,
): Seam &
  ((ctx: Context, amend: (...args: Args) => Args[0] | undefined, options?: { prepend: true }) => () => void) {
  const { seam, hear } = defineEvent<Args>(topic, name, shape)
  const listen = (ctx: Context, amend: (...args: Args) => unknown, options?: { prepend: true }) =>
    subscribe(
      ctx,
      name,
      async (...args) => {
        const decision = await (args.at(-1) as () => unknown)()
        return hear(amend, [decision, ...args]) ?? decision
      },
      options,
    )
  return Object.assign(listen, seam)
}

/**
 * An event through which DSH passes what it is about to send out. It sends nothing if a listener throws, and ours does
 * unless `allows` says yes. So what cannot be judged stays on the machine.
 */
export function gate<Args extends unknown[]>(
  topic: Topic,
  name: string,
  shape: v.GenericSchema,
): Seam & ((ctx: Context, allows: (...args: Args) => boolean) => () => void) {
  const { seam, hear } = defineEvent<Args>(topic, name, shape)
  const listen = (ctx: Context, allows: (...args: Args) => boolean) =>
    subscribe(
      ctx,
      name,
      (...args) => {
        if (hear(allows, args) !== true)
          throw new Error('dsh-recall-kit withholds this, since it may have been taken back')
        return (args.at(-1) as () => unknown)()
      },
      { prepend: true },
    )
  return Object.assign(listen, seam)
}

/** A context that is being unloaded takes no listener. That must not fail a write which is under way. */
function subscribe(ctx: Context, ...listening: Parameters<Cordis['on']>): () => void {
  return spare('other', () => (ctx as Cordis).on(...listening)) ?? (() => undefined)
}

function defineEvent<Args extends unknown[]>(topic: Topic, name: string, shape: v.GenericSchema) {
  let latest: Pick<SeamStatus, 'state' | 'reason'> = { state: 'unknown' }
  const hear = (listener: (...args: Args) => unknown, args: unknown[]): unknown =>
    spare(topic, () => {
      try {
        checkShape(name, shape, args)
      } catch (error) {
        latest = { state: 'failed', reason: reasonOf(error) }
        throw error
      }
      latest = { state: 'ok' }
      return listener(...(args as Args))
    })
  const seam: Seam = {
    kind: 'helpful',
    topic,
    paths: [name],
    status: () => ({ seam: name, kind: 'helpful', topic, ...latest }),
  }
  return { seam, hear }
}

const notes = new AsyncLocalStorage<Map<string, Unchecked>>()
/** An event may fail a thousand times in a turn, so the same words are not printed twice in a row. */
let lastWarning = ''

/** Runs `task`, and lists the seams that it had to do without. */
export async function noting<Value>(task: () => Promise<Value>): Promise<[Value, Unchecked[]]> {
  const unchecked = new Map<string, Unchecked>()
  const value = await notes.run(unchecked, task)
  return [value, [...unchecked.values()]]
}

export function note({ seam, topic }: Unchecked): void {
  notes.getStore()?.set(`${seam} ${topic}`, { seam, topic })
}

/** Runs a step that the request can do without. If it fails, it gives undefined, and any seam at fault is noted. */
export function spare<Value>(topic: Topic, step: () => Value): OrNothing<Value> | undefined {
  const skip = (error: unknown): undefined => {
    if (error instanceof SeamError) note({ seam: error.seam, topic })
    if (lastWarning !== reasonOf(error)) warn('a step was left out', error)
    lastWarning = reasonOf(error)
  }
  try {
    const value = step()
    return (value instanceof Promise ? value.catch(skip) : value) as OrNothing<Value>
  } catch (error) {
    return skip(error)
  }
}

/** The value itself goes on, never valibot's copy of it: it may be one of DSH's live objects. */
function checkShape(seam: string, shape: v.GenericSchema, value: unknown): void {
  const [issue] = v.safeParse(shape, value, { abortEarly: true }).issues ?? []
  // The message says what was expected and never what came, which may be a person's text.
  if (issue) {
    const place = v.getDotPath(issue)
    throw new SeamError(seam, `gave another shape: expected ${issue.expected}${place ? ` at ${place}` : ''}`)
  }
}

function asSeamError(seam: string, error: unknown): SeamError {
  return error instanceof SeamError ? error : new SeamError(seam, `failed: ${reasonOf(error)}`, error)
}

function withDeadline(value: unknown): Promise<unknown> {
  const { promise: late, reject } = Promise.withResolvers<never>()
  const timer = setTimeout(() => reject(new Error(`no answer in ${PATIENCE_MS / 1000} seconds`)), PATIENCE_MS)
  return Promise.race([value, late]).finally(() => clearTimeout(timer))
}

const rootOf = (path: string): string => path.slice(0, path.indexOf('.'))

const isGiven = (root: string): root is keyof Given => ['agent', 'session', 'planMode'].includes(root)

function holderOf(from: unknown, path: string): unknown {
  const root = rootOf(path)
  return isGiven(root) || from === undefined ? from : (from as Cordis).get(root)
}

/** A getter that throws is there. Its failure shows when the seam is used. */
function hasMember(holder: unknown, path: string): boolean {
  const [, ...keys] = path.split('.')
  try {
    return keys.reduce((object, key) => members(object)[key], holder) !== undefined
  } catch {
    return true
  }
}
