/**
 * A demand is a check of one JSON value, as DSH makes it. One that fails gives the path to the value, so that a repair
 * can fix it.
 */
import { type JsonObject, isList, isObject, members } from '../json.ts'
import { fail, show } from '../problem.ts'
import type { RuleId } from './ids.ts'

interface Misfit {
  readonly path: (string | number)[]
  readonly found: unknown
  /** Words that follow "must be"; undefined for a key that must not be there. */
  readonly wanted?: string
  readonly fallback?: unknown
  isOptional?: true
  rule?: RuleId
}

export type Demand = (value: unknown) => Misfit | undefined

/** By key. A key that ends in `?` may be left out. */
export type Fields = Readonly<Record<string, Demand>>

export function is(wanted: string, test: (value: unknown) => boolean, fallback?: unknown): Demand {
  return (found) => (test(found) ? undefined : { path: [], found, wanted, fallback })
}

export const anything = is('there', (value) => value !== undefined, null)
export const anyList = is('a list', isList, [])
export const anyObject = is('an object', isObject, {})

export function oneOf(...values: unknown[]): Demand {
  return is(values.map(show).join(' or '), (value) => values.includes(value), values[0])
}

export function orNull(demand: Demand): Demand {
  return (value) => (value === null ? undefined : demand(value))
}

export function listOf(demand: Demand): Demand {
  return (value) => {
    if (!isList(value)) return anyList(value)
    for (let index = 0; index < value.length; index++) {
      const misfit = demand(value[index])
      if (misfit) return below(index, misfit)
    }
    return undefined
  }
}

/** A list that is not empty, and whose items as a whole pass `test`. */
export function some(
  demand: Demand,
  wanted = 'a list that is not empty',
  test: (all: readonly JsonObject[]) => boolean = () => true,
): Demand {
  return both(
    listOf(demand),
    is(wanted, (value) => isList(value) && value.length > 0 && test(value.map(members))),
  )
}

/** An object with these fields, and any others. */
export function having(fields: Fields): Demand {
  const entries = entriesOf(fields)
  return (value) => {
    if (!isObject(value)) return anyObject(value)
    for (const { key, isOptional, demand } of entries) {
      const member = value[key]
      const misfit = isOptional && member === undefined ? undefined : demand(member)
      if (!misfit) continue
      if (isOptional && misfit.path.length === 0) misfit.isOptional = true
      return below(key, misfit)
    }
    return undefined
  }
}

/** An object with these fields, and no others. */
export function only(fields: Fields): Demand {
  const keys = new Set(entriesOf(fields).map(({ key }) => key))
  const demand = having(fields)
  return (value) => {
    if (isObject(value))
      for (const key in value) if (!keys.has(key)) return { path: [key], found: value[key] }
    return demand(value)
  }
}

/** An object whose `key` selects the demand. With no `otherwise`, the cases are all there is. */
export function by(key: string, cases: Fields, otherwise?: Demand): Demand {
  const demands = new Map<unknown, Demand>(Object.entries(cases))
  const rest = otherwise ?? having({ [key]: oneOf(...demands.keys()) })
  return (value) => (isObject(value) ? (demands.get(value[key]) ?? rest)(value) : anyObject(value))
}

/** An object whose other members decide what is demanded of it. */
export function given(choose: (value: JsonObject) => Demand | false): Demand {
  return (value) => (isObject(value) ? (choose(value) || anything)(value) : anyObject(value))
}

export function both(first: Demand, second: Demand): Demand {
  return (value) => first(value) ?? second(value)
}

/** Says which rule a failure of `demand` breaks, unless a demand nested in it has already named one. */
export function under(rule: RuleId, demand: Demand): Demand {
  return (value) => {
    const misfit = demand(value)
    if (misfit) misfit.rule ??= rule
    return misfit
  }
}

/** Throws a `LogError` unless the event's data meets the demand. An extra or a missing key breaks `keyRule`. */
export function need(
  rule: RuleId,
  demand: Demand | undefined,
  { type, data }: { readonly type?: unknown; readonly data?: unknown },
  keyRule = rule,
): void {
  const misfit = demand?.(data)
  if (misfit) refuse(String(type), below('data', misfit), rule, keyRule)
}

export function refuse(subject: string, misfit: Misfit, rule: RuleId, keyRule = rule): never {
  const { path, found, wanted, fallback, isOptional } = misfit
  const name = path.map((key) => (/^\w{1,40}$/.test(String(key)) ? key : show(key))).join('.')
  if (wanted === undefined)
    return fail(misfit.rule ?? keyRule, `${subject} has the extra key ${name}`, { path, fault: 'extra' })
  const neutral = fallback === undefined ? {} : { fallback }
  if (found === undefined)
    return fail(misfit.rule ?? keyRule, `${subject} lacks ${name}`, { path, fault: 'missing', ...neutral })
  const spot = { path, fault: isOptional ? 'extra' : 'value', ...neutral } as const
  return fail(misfit.rule ?? rule, `in ${subject}, ${name} must be ${wanted}, but is ${show(found)}`, spot)
}

function entriesOf(fields: Fields): { key: string; isOptional: boolean; demand: Demand }[] {
  return Object.entries(fields).map(([name, demand]) => {
    return { key: name.replace('?', ''), isOptional: name.endsWith('?'), demand }
  })
}

function below(key: string | number, misfit: Misfit): Misfit {
  misfit.path.unshift(key)
  return misfit
}
