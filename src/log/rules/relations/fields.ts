/** R4: the fields that a relationship is built from must have their type. */
import { type JsonObject, isCount, isList, isObject, isText } from '../../json.ts'
import { fail, show } from '../../problem.ts'
import { Rule } from '../ids.ts'

export function needObject(value: unknown, name: string): JsonObject {
  return isObject(value) ? value : refuse(name, 'an object', value)
}

export function needList(value: unknown, name: string): readonly unknown[] {
  return isList(value) ? value : refuse(name, 'a list', value)
}

export function needText(value: unknown, name: string): string {
  return isText(value) ? value : refuse(name, 'a string that is not empty', value)
}

export function needCount(value: unknown, name: string): number {
  return isCount(value) ? value : refuse(name, 'a whole number from 0', value)
}

export function needEarlier(value: unknown, seq: number, name: string): number {
  return isCount(value) && value < seq ? value : refuse(name, 'the seq of an earlier event', value)
}

function refuse(name: string, wanted: string, value: unknown): never {
  return fail(Rule.fieldType, `${name} must be ${wanted}, but is ${show(value)}`)
}
