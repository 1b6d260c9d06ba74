import { stamp } from '../../../src/log/events.ts'
import { Fold } from '../../../src/surface-fold/fold.ts'
import { story } from '../../../src/testing/index.ts'

export const event = (type, data) => ({ type, data })
export const rulesOf = ({ problems }) => problems.map(({ rule }) => rule)

/** A story's log, free to be changed. */
export const copyOf = ({ header, events }) => JSON.parse(JSON.stringify({ header, events }))

/** One turn, and then these events. */
export function after(version, ...drafts) {
  const { header, events } = story(version).turn('one')
  return new Fold(header, [...events, ...stamp(drafts, events.length, 1)])
}

/** One turn with a tool call, whose first event of a type is changed. */
export function changed(version, type, change) {
  const { header, events } = copyOf(story(version).turn('one', { tools: [{}] }))
  const target = events.find((each) => each.type === type)
  change(target.data, target)
  return { fold: new Fold(header, events), target }
}
