/** The demands that several layers share: single values first, then some of DSH's own shapes. */
import { isCount, isInteger, isPositive, isText } from '../json.ts'
import { type Demand, type Fields, is, oneOf, only, some } from './demands.ts'

export const absent: Demand = (found) => (found === undefined ? undefined : { path: [], found })
export const string = is('a string', (value) => typeof value === 'string', '')
export const text = is('a string that is not empty', isText, 'unknown')
/** It has no neutral value for a repair to fill in, because other events refer to an id. */
export const id = is('a string that is not empty', isText)
export const boolean = is('true or false', (value) => typeof value === 'boolean', false)
export const integer = is('a whole number', isInteger, 0)
export const count = is('a whole number from 0', isCount, 0)
/**
 * A turn's or a step's number, or a seq. It has no neutral value, because its place in the log decides what it must be.
 */
export const place = is('a whole number from 0', isCount)
export const positive = is('a whole number from 1', isPositive, 1)

export function between(least: number, most = Number.MAX_VALUE): Demand {
  const wanted = `a number from ${least}${most < Number.MAX_VALUE ? ` to ${most}` : ''}`
  return is(wanted, (value) => typeof value === 'number' && value >= least && value <= most, least)
}

export const ROUTE = { provider: text, model: text }
export const REQUEST_REASON = {
  reason: oneOf('change', 'initial', 'resume', 'series'),
  'startsSeries?': oneOf(true),
}

export const TODO = { content: string, status: oneOf('pending', 'in_progress', 'completed') }
export const MODEL_SELECTION = { ...ROUTE, 'reasoningEffort?': text }
export const allowedModels = some(
  only(ROUTE),
  'a list of distinct models',
  (routes) =>
    new Set(routes.map(({ provider, model }) => JSON.stringify([provider, model]))).size === routes.length,
)

const SIZE = { width: positive, height: positive }

export function imageAttachment(object: (fields: Fields) => Demand): Demand {
  const mediaType = oneOf('image/png', 'image/jpeg', 'image/webp', 'image/gif')
  return object({
    attachmentId: id,
    mediaType,
    bytes: count,
    ...SIZE,
    'name?': string,
    'originalDimensions?': object(SIZE),
  })
}
