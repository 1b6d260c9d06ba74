import type { JsonObject } from '../json.ts'
import { fail, show } from '../problem.ts'
import { needCount, needText } from './fields.ts'
import type { Turns } from './turns.ts'
import { Rule } from './ids.ts'

interface Chain {
  readonly id: string
  readonly turn: unknown
  readonly step: unknown
  length: number
  readonly started: Set<number>
}

/** R23 to R25: the retries of one step under one policy form a chain that counts from 1. */
export class Retries {
  /** The provider of the latest request. */
  provider: unknown
  readonly #byPolicy = new Map<string, Chain>()
  readonly #byId = new Map<string, Chain>()

  schedule(data: JsonObject, turns: Turns): void {
    const id = needText(data.retryId, 'retryId')
    const retry = needCount(data.retry, 'retry')
    const { turn, step, provider, policyKey } = data
    if (turns.turn === null || turn !== turns.turn || step !== turns.latestStep) {
      fail(Rule.retryPlace, 'a retry names another turn or step than the current one')
    }
    if (provider !== this.provider)
      fail(Rule.retryPlace, 'a retry names another provider than the latest request')

    const policy = JSON.stringify({ turn, step, provider, policyKey })
    const known = this.#byPolicy.get(policy)
    const chain = known ?? { id, turn, step, length: 0, started: new Set() }
    if (retry !== chain.length + 1)
      fail(Rule.retryChain, `retry ${retry} comes where retry ${chain.length + 1} should`)
    if (this.#byId.get(id) !== known)
      fail(Rule.retryChain, `retryId ${show(id)} does not belong to this chain of retries`)
    chain.length = retry
    this.#byPolicy.set(policy, chain)
    this.#byId.set(id, chain)
  }

  start(data: JsonObject): void {
    const chain = this.#byId.get(needText(data.retryId, 'retryId'))
    const retry = needCount(data.retry, 'retry')
    if (!chain || retry < 1 || retry > chain.length)
      fail(Rule.retryStart, `retry ${retry} starts but was never scheduled`)
    if (data.turn !== chain.turn || data.step !== chain.step) {
      fail(Rule.retryStart, `retry ${retry} starts in another turn or step than it was scheduled for`)
    }
    if (chain.started.has(retry)) fail(Rule.retryStart, `retry ${retry} starts twice`)
    chain.started.add(retry)
  }
}
