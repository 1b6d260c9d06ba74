import { type JsonObject, sameJson } from '../json.ts'
import { fail, show } from '../problem.ts'
import { needText } from './fields.ts'
import { Rule } from './ids.ts'

/** R21 and R22: the calls that a program makes from inside one tool call. */
export class SubCalls {
  /** Each sub-call's root, and its start for as long as it has not been dispatched. */
  readonly #calls = new Map<string, { readonly root: string; start: JsonObject | undefined }>()

  start(data: JsonObject): void {
    const { id, root } = this.#place(data)
    if (this.#calls.has(id)) fail(Rule.subCallOnce, `sub-call ${show(id)} starts twice`)
    this.#calls.set(id, { root, start: data })
  }

  dispatch(data: JsonObject): void {
    const { id } = this.#place(data)
    const call = this.#calls.get(id)
    const start = call?.start
    if (!call || !start) fail(Rule.subCallOnce, `sub-call ${show(id)} is dispatched twice or never started`)
    if (!['parentCallId', 'name', 'arguments'].every((key) => sameJson(start[key], data[key]))) {
      fail(Rule.subCallOnce, `sub-call ${show(id)} differs from its start`)
    }
    call.start = undefined
  }

  #place(data: JsonObject): { id: string; root: string } {
    const id = needText(data.subCallId, 'subCallId')
    const root = needText(data.rootCallId, 'rootCallId')
    const parent = needText(data.parentCallId, 'parentCallId')
    if ((this.#calls.get(id)?.root ?? root) !== root)
      fail(Rule.subCallRoot, `sub-call ${show(id)} changes its root`)
    if (parent !== root && this.#calls.get(parent)?.root !== root) {
      fail(Rule.subCallRoot, `the parent of sub-call ${show(id)} does not belong to its root`)
    }
    return { id, root }
  }
}
