import { type JsonObject, sameJson } from '../../json.ts'
import { fail, show } from '../../problem.ts'
import { Rule } from '../ids.ts'
import { needText } from './fields.ts'
import { Overlay } from './overlay.ts'

interface SubCall {
  readonly root: string
  /** The data of its start, for as long as it has not been dispatched. */
  readonly start: JsonObject | undefined
}

/** The calls that a program makes from inside one tool call. */
export class SubCalls {
  readonly #calls: Overlay<string, SubCall>

  constructor(base?: SubCalls) {
    this.#calls = new Overlay(base && base.#calls)
  }

  start(data: JsonObject): void {
    if (this.#enter(data, data)) fail(Rule.subCallOnce, `sub-call ${show(data.subCallId)} starts twice`)
  }

  dispatch(data: JsonObject): void {
    const start = this.#enter(data, undefined)?.start
    if (!start)
      fail(Rule.subCallOnce, `sub-call ${show(data.subCallId)} is dispatched twice or never started`)
    if (!['parentCallId', 'name', 'arguments'].every((key) => sameJson(start[key], data[key])))
      fail(Rule.subCallOnce, `sub-call ${show(data.subCallId)} differs from its start`)
  }

  /** Gives what was known of the sub-call before. */
  #enter(data: JsonObject, start: JsonObject | undefined): SubCall | undefined {
    const id = needText(data.subCallId, 'subCallId')
    const root = needText(data.rootCallId, 'rootCallId')
    const parent = needText(data.parentCallId, 'parentCallId')
    const parentsRoot = parent === root ? root : this.#calls.get(parent)?.root
    const before = this.#calls.swap(id, { root, start })
    if (before && before.root !== root) fail(Rule.subCallRoot, `sub-call ${show(id)} changes its root`)
    if (parentsRoot !== root)
      fail(Rule.subCallRoot, `the parent of sub-call ${show(id)} does not belong to its root`)
    return before
  }
}
