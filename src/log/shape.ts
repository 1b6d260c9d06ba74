/** Shapes say what JSON must look like, to the compiler and at run time, in one declaration. */
import { type JsonObject, isList, isObject } from './json.ts'

export const MISFIT = Symbol('misfit')

/** Gives the value itself if it fits, a view of it if only parts that can be spared do not, and else `MISFIT`. */
export type Shape<Value> = (value: unknown) => Value | typeof MISFIT

export type ValueOf<S> = S extends (value: unknown) => infer Value ? Exclude<Value, typeof MISFIT> : never

type Fields = Readonly<Record<string, Shape<unknown>>>
type Values<F extends Fields> = { readonly [Key in keyof F]: ValueOf<F[Key]> }
type Flat<T> = { [Key in keyof T]: T[Key] } & {}

export const string: Shape<string> = (value) => (typeof value === 'string' ? value : MISFIT)
export const number: Shape<number> = (value) => (typeof value === 'number' ? value : MISFIT)
export const boolean: Shape<boolean> = (value) => (typeof value === 'boolean' ? value : MISFIT)
export const anyObject: Shape<JsonObject> = (value) => (isObject(value) ? value : MISFIT)
export const anyList: Shape<readonly unknown[]> = (value) => (isList(value) ? value : MISFIT)

export function oneOf<const Value>(...values: Value[]): Shape<Value> {
  return (value) => (values.includes(value as Value) ? (value as Value) : MISFIT)
}

/** Reads whatever does not fit as `standIn`. */
export function or<Value, const StandIn>(shape: Shape<Value>, standIn: StandIn): Shape<Value | StandIn> {
  return (value) => {
    const fitted = shape(value)
    return fitted === MISFIT ? standIn : fitted
  }
}

export function list<Item>(shape: Shape<Item>): Shape<readonly Item[]> {
  return (value) => {
    if (!isList(value)) return MISFIT
    let view: unknown[] | undefined
    for (let index = 0; index < value.length; index++) {
      const item = shape(value[index])
      if (item === MISFIT) return MISFIT
      if (item !== value[index]) (view ??= value.slice())[index] = item
    }
    return (view ?? value) as readonly Item[]
  }
}

/** Keys that are not named pass unchecked. An optional key that does not fit reads as absent. */
export function object<Required extends Fields, Optional extends Fields = {}>(
  required: Required,
  optional?: Optional,
): Shape<Flat<Values<Required> & Partial<Values<Optional>>> & JsonObject> {
  const fields = Object.entries({ ...required, ...optional }).map(([key, shape]) => ({
    key,
    shape,
    isOptional: !(key in required),
  }))
  return (value) => {
    if (!isObject(value)) return MISFIT
    let changes: Record<string, unknown> | undefined
    for (const { key, shape, isOptional } of fields) {
      const member = value[key]
      if (isOptional && member === undefined) continue
      const fitted = shape(member)
      if (fitted === member) continue
      if (fitted === MISFIT && !isOptional) return MISFIT
      changes = { ...changes, [key]: fitted === MISFIT ? undefined : fitted }
    }
    return (changes ? withChanges(value, changes) : value) as never
  }
}

/** A copy with changes that turns back into the original in JSON, so that reading never alters what is stored. */
export function withChanges<Original extends object, const Changes>(
  original: Original,
  changes: Changes,
): Omit<Original, keyof Changes> & Changes {
  const view = { ...original, ...changes }
  return Object.defineProperty(view, 'toJSON', { value: () => storedOf(original) })
}

/** What a view was made from; any other value is itself. */
export function storedOf<Value extends object>(value: Value): Value {
  return 'toJSON' in value && typeof value.toJSON === 'function' ? value.toJSON() : value
}
