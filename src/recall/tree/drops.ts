import type { DroppedOfMessage } from '../format/dropped-content.ts'
import { countBelow } from './spans.ts'
import type { Point } from './tree.ts'

/** The turn of the prompt at `seq`, the output of the tool result at `seq`, or one attachment of either. */
export interface Droppable {
  readonly seq: number
  readonly attachment?: number
}

export interface Drop extends Droppable {
  /** The seq of the record that dropped it. */
  readonly by: number
}

export interface DropChange extends Droppable {
  readonly dropped: boolean
}

/** One part's state, from the record at `seq` on. */
interface State {
  readonly seq: number
  /**
   * The seq of the last message that the drop covers, or undefined if the part is put back. A turn can go on after it was
   * dropped, so two drops of one turn may cover different messages.
   */
  readonly through: number | undefined
}

/** By attachment, with `undefined` for the turn or the output. Each list is oldest first. */
type StatesOfMessage = ReadonlyMap<number | undefined, readonly State[]>

/** The set of what is dropped, now and at every earlier moment. It holds in every attempt, so it knows of no path. */
export class Drops {
  readonly #states: Map<number, StatesOfMessage>
  /** For each prompt, the newest prompt or reply of its turn. */
  readonly #turnEnds: Map<number, number>

  constructor(states = new Map<number, StatesOfMessage>(), turnEnds = new Map<number, number>()) {
    this.#states = states
    this.#turnEnds = turnEnds
  }

  /** Takes each prompt and reply. */
  notePoint({ seq, promptSeq }: Point): void {
    this.#turnEnds.set(promptSeq, seq)
  }

  /** Notes that the parts have been named, by a record whose write may yet be torn. That changes no state. */
  name(parts: readonly Droppable[]): void {
    for (const { seq } of parts) if (!this.#states.has(seq)) this.#states.set(seq, new Map())
  }

  /** Puts the changes of the record at `recordSeq` in force. */
  apply(changes: readonly DropChange[], recordSeq: number): void {
    for (const { seq, attachment, dropped } of changes) {
      const states = this.#states.get(seq)
      const end = attachment === undefined ? (this.#turnEnds.get(seq) ?? seq) : seq
      const state = { seq: recordSeq, through: dropped ? end : undefined }
      this.#states.set(seq, new Map(states).set(attachment, [...(states?.get(attachment) ?? []), state]))
    }
  }

  /** The set as it would be after such a record. This one stays as it is. */
  with(changes: readonly DropChange[], recordSeq: number): Drops {
    const drops = new Drops(new Map(this.#states), this.#turnEnds)
    drops.apply(changes, recordSeq)
    return drops
  }

  /** The seqs of the messages that any record has named. */
  get named(): number[] {
    return [...this.#states.keys()]
  }

  /** True for a log without a record. */
  get isUnused(): boolean {
    return this.#states.size === 0
  }

  /** What is dropped now, in the order of the log. */
  get inForce(): Drop[] {
    return [...this.#states]
      .flatMap(([seq, states]) =>
        [...states.keys()].flatMap((attachment) => this.of({ seq, attachment }) ?? []),
      )
      .sort((a, b) => a.seq - b.seq || (a.attachment ?? -1) - (b.attachment ?? -1))
  }

  of({ seq, attachment }: Droppable): Drop | undefined {
    const state = this.#states.get(seq)?.get(attachment)?.at(-1)
    if (state?.through === undefined) return undefined
    return { seq, ...(attachment !== undefined && { attachment }), by: state.seq }
  }

  /** The drop of the turn to which the event at `seq` belongs. `point` is the point of the tree that it follows. */
  overTurn({ promptSeq }: Point, seq: number): Drop | undefined {
    const drop = this.of({ seq: promptSeq })
    return drop && seq < drop.by ? drop : undefined
  }

  /** Undefined if the message at `seq` is whole. A dropped turn is no part of its prompt, so it does not count. */
  ofMessage(seq: number): DroppedOfMessage | undefined {
    const states = this.#states.get(seq)
    if (!states) return undefined
    const output = !this.#turnEnds.has(seq) && this.of({ seq }) !== undefined
    const attachments = [...states.keys()].filter(
      (attachment): attachment is number => attachment !== undefined && !!this.of({ seq, attachment }),
    )
    return output || attachments.length > 0 ? { output, attachments } : undefined
  }

  /**
   * A summary is made of the messages before it, and a signature is bound to them. So each is outdated if one of those
   * has been dropped or put back since it was written. This gives the seq of a record that did so, if there is one.
   */
  outdatedBy(writtenAt: number, isMadeOf: (seq: number) => boolean): number | undefined {
    for (const [seq, ofMessage] of this.#states) {
      for (const states of ofMessage.values()) {
        const now = states.at(-1)
        const then = states[countBelow(states, writtenAt) - 1]
        if (now?.through !== then?.through && isMadeOf(seq)) return now?.seq
      }
    }
    return undefined
  }
}
