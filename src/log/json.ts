/** A parsed JSON object whose members have not been checked yet. */
export type JsonObject = { readonly [key: string]: unknown }

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value)
}

/** A non-empty string. */
export function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== ''
}

export function isInteger(value: unknown): value is number {
  return Number.isSafeInteger(value)
}

/** A safe integer from 0 up. `-0` is none, because JSON would write it back as `0`. */
export function isCount(value: unknown): value is number {
  return isInteger(value) && value >= 0 && !Object.is(value, -0)
}

/** A safe integer from 1 up. */
export function isPositive(value: unknown): value is number {
  return isInteger(value) && value > 0
}

const NO_MEMBERS: JsonObject = Object.freeze({})
const NO_ITEMS: readonly unknown[] = Object.freeze([])

/** The value as an object to look into; anything else has no members. */
export function members(value: unknown): JsonObject {
  return isObject(value) ? value : NO_MEMBERS
}

/** The value as a list to walk; anything else has no items. */
export function items(value: unknown): readonly unknown[] {
  return isList(value) ? value : NO_ITEMS
}

/** The value if it is a string, else the empty one. `String` throws on some JSON objects. */
export function asString(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

/** The value if it is a number, else `NaN`. `Number` throws on some JSON objects, and makes 0 of null. */
export function asNumber(value: unknown): number {
  return typeof value === 'number' ? value : NaN
}

export function hasExactly(value: unknown, ...keys: string[]): value is JsonObject {
  return isObject(value) && Object.keys(value).length === keys.length && keys.every((key) => key in value)
}

/** Deep equality of JSON values. Not `node:util`, because the fold also runs in a browser. */
export function sameJson(left: unknown, right: unknown): boolean {
  if (Object.is(left, right)) return true
  if (isList(left)) {
    return isList(right) && left.length === right.length && left.every((item, i) => sameJson(item, right[i]))
  }
  if (!isObject(left)) return false
  const keys = Object.keys(left)
  if (!isObject(right) || Object.keys(right).length !== keys.length) return false
  return keys.every((key) => Object.hasOwn(right, key) && sameJson(left[key], right[key]))
}
