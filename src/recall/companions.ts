import type { SessionEvent } from '../log/events.ts'
import { type JsonObject, asString, items, members } from '../log/json.ts'
import { isDialogue, isMessage, messageOf, textOf } from '../log/messages.ts'

/**
 * Events that are shown or hidden with another one, their leader, wherever they stand in the log:
 * - with a message: its copies in the inbox, the command that submitted it, and the turn and step that it opened;
 * - with a summary: the rest of its compaction, and the `/compact` that asked for it.
 */
export class Companions {
  readonly #leaders = new Map<number, number>()
  readonly #commands = new Map<unknown, { readonly run: JsonObject; readonly seq: number }>()
  #openCommand: unknown
  /** Events that wait for their leader: by message id, and for whatever comes next. */
  readonly #awaitingMessage = new Map<string, number[]>()
  #openers: number[] = []
  #compactionSeqs: number[] = []

  static concerns(type: string): boolean {
    return /^(?:turn\/|step\/start|command\/|compaction\/(?!prune)|agent\/inbox\/)/.test(type)
  }

  /** The event that decides whether `seq` is shown: its leader, or itself. */
  leaderOf(seq: number): number {
    for (let leader = this.#leaders.get(seq); leader !== undefined; leader = this.#leaders.get(seq))
      seq = leader
    return seq
  }

  add(event: SessionEvent): void {
    const { seq } = event
    const data = members(event.data)
    switch (event.type) {
      case 'turn/start':
      case 'step/start':
        this.#openers.push(seq)
        return
      case 'turn/end':
        this.#openers = []
        return
      case 'command/run':
        this.#commands.set(data.commandId, { run: data, seq })
        this.#openCommand = data.commandId
        return
      case 'command/done':
        this.#openCommand = undefined
        return this.#follow([seq], this.#commands.get(data.commandId)?.seq)
      case 'agent/inbox/spliced':
        return this.#onQueued(seq, items(data.inserted))
      case 'compaction/start': {
        const command = this.#commands.get(data.sourceCommandId)
        this.#compactionSeqs = command ? [command.seq, seq] : [seq]
        return
      }
      case 'compaction/summary':
        return this.#follow(this.#compactionSeqs, seq)
      case 'compaction/end':
        return this.#follow([seq], this.#compactionSeqs.splice(0)[0])
      default:
        if (event.surfaceOp) this.#onMessage(event)
    }
  }

  #onQueued(seq: number, inserted: readonly unknown[]): void {
    const command = this.#commands.get(this.#openCommand)
    for (const message of inserted.filter(isMessage)) {
      const waiting = [...(this.#awaitingMessage.get(message.id) ?? []), seq]
      if (command && submits(command.run, textOf(message.content))) waiting.push(command.seq)
      this.#awaitingMessage.set(message.id, waiting)
    }
  }

  #onMessage(event: SessionEvent): void {
    const message = messageOf(event)
    if (!message) return
    const [compaction] = this.#compactionSeqs
    if (compaction !== undefined && message.source.compactionId !== undefined) {
      this.#follow([this.leaderOf(compaction), compaction], event.seq)
    }
    if (isDialogue(event)) this.#follow(this.#openers.splice(0), event.seq)
    this.#follow(this.#awaitingMessage.get(message.id) ?? [], event.seq)
    this.#awaitingMessage.delete(message.id)
  }

  #follow(companions: readonly number[], leader: number | undefined): void {
    if (leader === undefined) return
    for (const seq of companions) if (this.leaderOf(leader) !== seq) this.#leaders.set(seq, leader)
  }
}

/** A prompt can also be queued while an unrelated command, such as a slow `/compact`, is running. */
function submits({ name, args }: JsonObject, text: string): boolean {
  return name !== 'compact' && asString(args).trim() === text.trim()
}
