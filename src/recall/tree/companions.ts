import { textOf } from '../../log/messages.ts'
import type { Message } from '../../log/events.ts'
import type { EventOf, TypedEvent } from '../../log/typed.ts'

/**
 * Some events must be shown or hidden together with another event, their _leader_, wherever they stand in the log.
 * A message leads its entries in the inbox, the command that submitted it, and the start of the turn and step that it
 * opened. A summary leads the other events of its compaction, and the `/compact` that asked for it.
 */
export class Companions {
  readonly #leaders = new Map<number, number>()
  readonly #commands = new Map<unknown, EventOf<'command/run'>>()
  #openCommand: EventOf<'command/run'> | undefined
  /** A message is queued before it is stored. These are the events that wait for it, by the message's id. */
  readonly #awaitingMessage = new Map<string, number[]>()
  #openers: number[] = []
  #compactionSeqs: number[] = []

  /** The event that decides whether the one at `seq` is shown. An event with no leader decides for itself. */
  leaderOf(seq: number): number {
    for (let leader = this.#leaders.get(seq); leader !== undefined; leader = this.#leaders.get(seq))
      seq = leader
    return seq
  }

  /** Takes the next event, if it does not hold a message. */
  add(event: TypedEvent): void {
    const { seq } = event
    switch (event.type) {
      case 'turn/start':
      case 'step/start':
        this.#openers.push(seq)
        return
      case 'turn/end':
        this.#openers = []
        return
      case 'command/run':
        this.#commands.set(event.data.commandId, (this.#openCommand = event))
        return
      case 'command/done':
        this.#openCommand = undefined
        return this.#follow([seq], this.#commands.get(event.data.commandId)?.seq)
      case 'agent/inbox/spliced':
        return this.#onQueued(seq, event.data.inserted)
      case 'compaction/start': {
        const command = this.#commands.get(event.data.sourceCommandId)
        this.#compactionSeqs = command ? [command.seq, seq] : [seq]
        return
      }
      case 'compaction/summary':
        return this.#follow(this.#compactionSeqs, seq)
      case 'compaction/end':
        return this.#follow([seq], this.#compactionSeqs.splice(0)[0])
      default:
    }
  }

  /** Takes the next message, unless it is one of our copies. */
  addMessage(seq: number, { id, source }: Message, isRecallable: boolean): void {
    const compaction = this.#compactionSeqs[0]
    if (compaction !== undefined && source.compactionId !== undefined)
      this.#follow([this.leaderOf(compaction), compaction], seq)
    if (isRecallable && this.#openers.length > 0) this.#follow(this.#openers.splice(0), seq)
    if (this.#awaitingMessage.size === 0) return
    this.#follow(this.#awaitingMessage.get(id) ?? [], seq)
    this.#awaitingMessage.delete(id)
  }

  #onQueued(seq: number, inserted: readonly Message[]): void {
    const command = this.#openCommand
    for (const message of inserted) {
      const waiting = this.#awaitingMessage.get(message.id) ?? []
      waiting.push(seq)
      if (command && submits(command, textOf(message.content))) waiting.push(command.seq)
      this.#awaitingMessage.set(message.id, waiting)
    }
  }

  #follow(companions: readonly number[], leader: number | undefined): void {
    if (leader === undefined) return
    for (const seq of companions) if (this.leaderOf(leader) !== seq) this.#leaders.set(seq, leader)
  }
}

/**
 * Whether this command is what sent the text. A prompt can also be queued while an unrelated command, such as a slow
 * `/compact`, is running.
 */
function submits({ data: { name, args = '' } }: EventOf<'command/run'>, text: string): boolean {
  return name !== 'compact' && args.trim() === text.trim()
}
