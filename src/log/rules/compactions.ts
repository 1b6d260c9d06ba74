import type { JsonObject } from '../json.ts'
import { fail, show } from '../problem.ts'
import { needText } from './fields.ts'
import { Rule } from './ids.ts'

interface Compaction {
  readonly id: string
  readonly commandId: unknown
  readonly turn: number | null
  hasSummary: boolean
}

/** R31 to R33: one compaction at a time, from start through summary to end, within one turn or none. */
export class Compactions {
  #open: Compaction | undefined

  get isOpen(): boolean {
    return this.#open !== undefined
  }

  start(data: JsonObject, turn: number | null): void {
    if (this.#open) fail(Rule.compactionStart, 'a compaction starts while another is open')
    if (data.turn !== turn)
      fail(Rule.compactionStart, `a compaction names turn ${show(data.turn)}, but the open turn is ${turn}`)
    const id = needText(data.compactionId, 'compactionId')
    this.#open = { id, commandId: data.sourceCommandId, turn, hasSummary: false }
  }

  summarise(data: JsonObject, turn: number | null): void {
    const open = this.#inTurn(data, turn)
    if (open.hasSummary) fail(Rule.compactionCourse, 'a compaction has a second summary')
    open.hasSummary = true
  }

  end(data: JsonObject, turn: number | null): void {
    const open = this.#inTurn(data, turn)
    if (data.turn !== open.turn)
      fail(Rule.compactionCourse, "a compaction's end names another turn than its start")
    if (data.error === undefined && !open.hasSummary)
      fail(Rule.compactionCourse, 'a compaction ends with neither a summary nor an error')
    this.#open = undefined
  }

  /** A restart abandons the open compaction. */
  abandon(): void {
    this.#open = undefined
  }

  needOwner({ compactionId, sourceCommandId }: JsonObject): Compaction {
    const open = this.#open
    if (open && open.id === compactionId && open.commandId === sourceCommandId) return open
    return fail(Rule.compactionOwner, `compaction ${show(compactionId)} is not the open one`)
  }

  #inTurn(data: JsonObject, turn: number | null): Compaction {
    const open = this.needOwner(data)
    return open.turn === turn
      ? open
      : fail(Rule.compactionCourse, 'a compaction goes on outside the turn in which it started')
  }
}
