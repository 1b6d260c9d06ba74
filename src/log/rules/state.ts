/**
 * Layer P. DSH 0.2 folds the events into states, such as the title, the to-do list and the token meters, and refuses
 * the session if one of these projections throws or ends in a value that it cannot show.
 */
import type { SessionEvent } from '../events.ts'
import { replacedRange } from '../formats.ts'
import { members } from '../json.ts'
import { LogError, type Problem, fail, placeOf, problemIn, toProblem } from '../problem.ts'
import { need } from './demands.ts'
import { Rule } from './ids.ts'
import { Inbox } from './inbox.ts'
import { AT_LAST, ENDED, PRICE, checkAlways } from './state-values.ts'

export class State {
  readonly inbox: Inbox
  /** For some types, DSH checks only the last event. This holds the problem of the last one so far, by type. */
  readonly #ofLast = new Map<string, Problem | undefined>()
  /**
   * The previous event, if it was a _price_: a prune or summary, which tells the token meters what the next event
   * replaces.
   */
  #price: SessionEvent | undefined
  #isSubagent: boolean

  constructor(base?: State) {
    this.inbox = new Inbox(base?.inbox)
    this.#price = base && base.#price
    this.#isSubagent = base ? base.#isSubagent : false
  }

  get unexcused(): Problem[] {
    return [...this.#ofLast.values()].filter((problem) => problem !== undefined)
  }

  accept(event: SessionEvent, line: number | undefined): void {
    const { type, data } = event
    const price = this.#price
    this.#price = type === 'compaction/prune' || type === 'compaction/summary' ? event : undefined
    const last = AT_LAST.get(type)
    if (last)
      this.#ofLast.set(
        type,
        problemIn(() => need(Rule.stateShape, last, event), placeOf(event, line)),
      )
    checkAlways(event)

    if (type === 'agent/inbox/spliced') this.inbox.splice(members(data))
    else if (type === 'turn/start') this.#ofLast.delete('todo/write')
    else if (type === 'subagent/descriptor') this.#isSubagent = true
    else if (type === 'turn/end' && this.#isSubagent) need(Rule.stateShape, ENDED, event)
    else if (price && event.surfaceOp !== 'append') checkPrice(price, event, line)
  }
}

/**
 * Checks that a price fits the replacement after it. A problem is reported at the price, since that is the event that a
 * repair changes.
 */
function checkPrice(price: SessionEvent, next: SessionEvent, line: number | undefined): void {
  const replaced = replacedRange(next)
  if (!replaced) return
  const { start, end } = members(members(price.data).shadowedRange)
  try {
    if (start !== replaced.start || end !== replaced.end)
      fail(Rule.priceRange, `${price.type} names another range than the next event replaces`)
    if (next.type === 'system/message')
      fail(Rule.priceRange, `${price.type} prices a range that a system message replaces`)
    need(Rule.stateShape, PRICE, price)
  } catch (error) {
    throw LogError.from(toProblem(error, placeOf(price, line && line - 1)))
  }
}
