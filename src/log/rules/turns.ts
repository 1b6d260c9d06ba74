import type { SessionEvent } from '../events.ts'
import { type JsonObject, isCount, isObject, items, members } from '../json.ts'
import { sourceOf } from './slots.ts'

/** A tool call that a reply of the open step announced, and that has no result yet. */
export interface OpenCall {
  readonly block: JsonObject
  /** The seq of the reply. */
  readonly seq: number
  /** The seq of its `tool/call`, once it has started. */
  readonly startSeq?: number
}

export interface OpenCompaction {
  /** The data of its `compaction/start`. */
  readonly start: JsonObject
  readonly hasSummary: boolean
}

/**
 * What is open at a point of a log, in any format: a turn, a step, its tool calls, a compaction. It follows each event
 * without checking it, so that one bad event does not make all later ones look wrong.
 */
export class Turns {
  turn: number | undefined
  step: number | undefined
  lastTurn = 0
  /** The newest step of the newest turn; 0 before its first. */
  lastStep = 0
  /** By id, in the order of their announcement. */
  readonly calls = new Map<unknown, OpenCall>()
  compaction: OpenCompaction | undefined

  accept({ type, seq, data, surfaceOp }: SessionEvent): void {
    switch (type) {
      case 'turn/start':
        this.turn = this.lastTurn = numberOr(members(data).turn, this.lastTurn + 1)
        this.lastStep = 0
        return this.#leaveStep()
      case 'turn/end':
        this.turn = undefined
        return this.#leaveStep()
      case 'step/start':
        this.#leaveStep()
        this.step = this.lastStep = numberOr(members(data).step, this.lastStep + 1)
        return
      case 'step/end':
        return this.#leaveStep()
      case 'assistant/message':
        for (const block of items(members(members(data).message).content)) {
          if (isObject(block) && block.type === 'tool-call') this.calls.set(block.id, { block, seq })
        }
        return
      case 'tool/call': {
        const { callId } = members(data)
        const call = this.calls.get(callId)
        if (call) this.calls.set(callId, { block: call.block, seq: call.seq, startSeq: seq })
        return
      }
      case 'tool/result':
        if (surfaceOp === 'append') this.calls.delete(sourceOf(members(data).message).callId)
        return
      case 'compaction/start':
        this.compaction = { start: members(data), hasSummary: false }
        return
      case 'compaction/summary':
        this.compaction &&= { ...this.compaction, hasSummary: true }
        return
      // A restart abandons the open compaction.
      case 'compaction/end':
      case 'session/end-seed':
        this.compaction = undefined
    }
  }

  copy(): Turns {
    return Object.assign(new Turns(), this, { calls: new Map(this.calls) })
  }

  #leaveStep(): void {
    this.step = undefined
    if (this.calls.size > 0) this.calls.clear()
  }
}

function numberOr(stated: unknown, expected: number): number {
  return isCount(stated) ? stated : expected
}
