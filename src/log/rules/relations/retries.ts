import type { JsonObject } from '../../json.ts'
import { fail, show } from '../../problem.ts'
import { Rule } from '../ids.ts'
import type { Turns } from '../turns.ts'
import { needCount, needText } from './fields.ts'
import { Overlay } from './overlay.ts'

/** The retries of one step under one policy form a chain that counts from 1. */
export class Retries {
  /** The provider of the latest request. */
  provider: unknown
  /** The data of each chain's newest retry, by its policy and by its id. */
  readonly #byPolicy: Overlay<string, JsonObject>
  readonly #byId: Overlay<string, JsonObject>
  readonly #started: Overlay<string, true>

  constructor(base?: Retries) {
    this.provider = base?.provider
    this.#byPolicy = new Overlay(base && base.#byPolicy)
    this.#byId = new Overlay(base && base.#byId)
    this.#started = new Overlay(base && base.#started)
  }

  schedule(open: Turns, data: JsonObject): void {
    const id = needText(data.retryId, 'retryId')
    const retry = needCount(data.retry, 'retry')
    const previous = this.#byPolicy.swap(policyOf(data), data)
    const namesake = this.#byId.swap(id, data)
    if (open.turn === undefined || data.turn !== open.turn || data.step !== open.lastStep)
      fail(Rule.retryPlace, 'a retry names another turn or step than the current one')
    if (data.provider !== this.provider)
      fail(Rule.retryPlace, 'a retry names another provider than the latest request')

    const expected = Number(previous?.retry ?? 0) + 1
    if (retry !== expected) fail(Rule.retryChain, `retry ${retry} comes where retry ${expected} should`)
    if (namesake !== previous)
      fail(Rule.retryChain, `retryId ${show(id)} does not belong to this chain of retries`)
  }

  start(data: JsonObject): void {
    const id = needText(data.retryId, 'retryId')
    const retry = needCount(data.retry, 'retry')
    const newest = this.#byId.get(id)
    if (!newest || retry < 1 || retry > Number(newest.retry))
      fail(Rule.retryStart, `retry ${retry} starts but was never scheduled`)
    if (data.turn !== newest.turn || data.step !== newest.step)
      fail(Rule.retryStart, `retry ${retry} starts in another turn or step than it was scheduled for`)
    if (this.#started.swap(`${retry} ${id}`, true)) fail(Rule.retryStart, `retry ${retry} starts twice`)
  }
}

export function policyOf({ turn, step, provider, policyKey }: JsonObject): string {
  return JSON.stringify({ turn, step, provider, policyKey })
}
