/**
 * What a conversation should be, worked out the slow way: keep a copy of it before every event, and let a
 * tombstone go back to a copy. It imports nothing from src, and it never reads what a tombstone carries.
 *
 * A message, a summary or a notice goes by the seq at which it first entered the log.
 */
import { isSpoken, said } from './transcript.ts'

interface Conversation {
  /** What the model knows, in order. */
  known: number[]
  /** What people see. */
  rows: number[]
}

const messageIn = ({ type, data }) => (type === 'user/message' ? data : data.message)
const writerOf = ({ source }) => (source.plugin ?? source.kind).replace('plugin:', '')

export class PlainModel {
  #now: Conversation = { known: [], rows: [] }
  readonly #before = new Map<number, Conversation>()
  /** The surface node that holds each known message, and the last node of all. */
  readonly #node = new Map<number, number>()
  #lastNode = -1
  /** For each summary, all that went into it. */
  readonly #swallowed = new Map<number, number[]>()

  // No tombstone takes these back.
  readonly #wording = new Map()
  readonly #deleted = new Set<number>()
  readonly #offloaded = new Set<string>()
  readonly #newestEdit = new Map<number, number>()

  readonly #events
  readonly messages: number[] = []
  readonly tombstones: number[] = []
  readonly #edits: number[] = []

  constructor(events) {
    this.#events = events
    for (const event of events) {
      if (event.type === 'image/offload') this.#offload(event.data.targets)
      if (!event.surfaceOp) continue
      this.#before.set(event.seq, this.#now)
      if (event.surfaceOp === 'append') this.#append(event.seq, messageIn(event))
      else this.#replace(event.seq, messageIn(event), event.sourceEventSeqs)
    }
  }

  /** The model's history, in the form that `unfold` gives. */
  get transcript() {
    const mark = (block) =>
      this.#offloaded.has(block.attachment.attachmentId) ? { ...block, offloaded: true } : block
    return this.#now.known
      .map((seq) => said(this.#wording.get(seq)))
      .map((entry) => ({ ...entry, attachments: entry.attachments.map(mark) }))
  }

  /** The seqs of all events that have a row. */
  get allRows() {
    return [...this.messages, ...this.tombstones, ...this.#swallowed.keys(), ...this.#edits].sort(
      (a, b) => a - b,
    )
  }

  /** An edit shows in the place of the message that it changed. */
  get visibleRows() {
    return this.#now.rows.map((seq) => this.#newestEdit.get(seq) ?? seq).sort((a, b) => a - b)
  }

  /** Whether this message or tombstone is still part of the conversation, edited or not. */
  stands(seq: number) {
    return this.#now.rows.includes(seq)
  }

  #append(seq, message) {
    this.#lastNode = seq
    if (!isSpoken(message)) return
    this.messages.push(seq)
    this.#wording.set(seq, message)
    this.#node.set(seq, seq)
    this.#now = { known: [...this.#now.known, seq], rows: [...this.#now.rows, seq] }
  }

  #replace(seq, message, cited) {
    const held = this.#now.known.filter((known) => cited.includes(this.#node.get(known)))
    const reachesEnd = cited.includes(this.#lastNode)
    if (reachesEnd) this.#lastNode = seq
    const writer = writerOf(message)

    if (writer === 'dsh-recall-kit') this.#goBack(seq, cited[0], held)
    else if (writer === 'dsh-rewind' || (writer === 'dsh-delete-turn' && reachesEnd))
      this.#goBack(seq, held[0], held)
    else if (writer === 'dsh-delete-turn') this.#delete(held)
    else if (writer.startsWith('compact')) this.#summarise(seq, message, held)
    else if (held.length === 1) this.#reword(seq, message, held[0])
  }

  #goBack(seq, target, held) {
    const then = this.#before.get(target)
    const position = this.#now.known.indexOf(target)
    const known = position === -1 ? then.known : this.#now.known.slice(0, position)
    const summaries = known
      .flatMap((known) => this.#withSwallowed(known))
      .filter((seq) => this.#swallowed.has(seq))
    for (const message of known) {
      if (held.includes(message) || !this.#now.known.includes(message)) this.#node.set(message, seq)
    }
    this.tombstones.push(seq)
    this.#now = { known, rows: [...new Set([...then.rows, ...summaries, seq])] }
    this.#delete([])
  }

  #delete(held) {
    for (const seq of held) this.#deleted.add(seq)
    const remains = (seq) => !this.#deleted.has(seq)
    this.#now = { known: this.#now.known.filter(remains), rows: this.#now.rows.filter(remains) }
  }

  #summarise(seq, message, held) {
    this.#swallowed.set(seq, held)
    this.#wording.set(seq, message)
    this.#node.set(seq, seq)
    this.#now = { known: [seq, ...this.#now.known.slice(held.length)], rows: [...this.#now.rows, seq] }
  }

  #reword(seq, message, original) {
    this.#wording.set(original, message)
    this.#node.set(original, seq)
    if (!message.source.editedBy) return
    this.#edits.push(seq)
    this.#newestEdit.set(original, seq)
  }

  #offload(targets) {
    for (const { seq, imageIndexes } of targets) {
      const images = messageIn(this.#events[seq]).content.filter(({ type }) => type === 'image')
      for (const index of imageIndexes) this.#offloaded.add(images[index].attachment.attachmentId)
    }
  }

  #withSwallowed(seq): number[] {
    return [seq, ...(this.#swallowed.get(seq) ?? []).flatMap((part) => this.#withSwallowed(part))]
  }
}
