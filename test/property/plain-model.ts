/**
 * What a conversation should be, worked out the slow way: keep a copy of it before every event, and let a
 * tombstone go back to a copy. It imports nothing from src, and it never reads what a copied message says.
 *
 * A message or a summary goes by the seq at which it first entered the log.
 */
import { isCopy, isSaid, messageIn, sent, writerOf } from './transcript.ts'

interface Conversation {
  /** What the model knows, in order. */
  known: number[]
  /** The prompts and replies that people see. */
  rows: number[]
}

export class PlainModel {
  #now: Conversation = { known: [], rows: [] }
  readonly #before = new Map<number, Conversation>()
  /** The surface node that holds each known message, and the last node of all. */
  readonly #node = new Map<number, number>()
  #lastNode = -1
  /** For each summary, all that went into it. */
  readonly #swallowed = new Map<number, number[]>()
  /** Where the newest tombstone leads, and how many of its copies have yet to come. */
  #goal: Conversation = this.#now
  #missing = 0

  // No tombstone takes these back.
  readonly #wording = new Map()
  readonly #deleted = new Set<number>()
  readonly #resultsOf = new Map<number, number[]>()
  readonly #offloaded = new Set<string>()
  readonly #newestEdit = new Map<number, number>()

  readonly #events
  /** Every prompt and reply. */
  readonly messages: number[] = []
  readonly tombstones: number[] = []
  /** For each prompt: the one before it, and the conversation when it was last part of it. */
  readonly attempts = new Map<number, { parent: number | undefined; left: Conversation }>()

  constructor(events) {
    this.#events = events
    for (const event of events) {
      if (event.type === 'image/offload') this.#offload(event.data.targets)
      if (!event.surfaceOp) continue
      const message = messageIn(event)
      if (event.surfaceOp === 'append' && isCopy(message)) this.#copy(event.seq, message)
      else {
        for (const prompt of this.prompts) this.attempts.get(prompt).left = this.#now
        this.#before.set(event.seq, this.#now)
        if (event.surfaceOp === 'append') this.#append(event.seq, message)
        else this.#replace(event.seq, message, event.sourceEventSeqs)
      }
    }
    for (const prompt of this.prompts) this.attempts.get(prompt).left = this.#now
  }

  /** The model's history, in the form that `transcriptOf` gives. */
  get transcript() {
    return this.transcriptOf(this.#now)
  }

  transcriptOf({ known }: Conversation) {
    const mark = (block) => {
      if (block.type === 'tool-result') return { ...block, content: block.content.map(mark) }
      return this.#offloaded.has(block.attachment?.attachmentId) ? { ...block, offloaded: true } : block
    }
    return known
      .filter((seq) => !this.#deleted.has(seq))
      .map((seq) => this.#wording.get(seq))
      .map((message) => ({ ...message, content: message.content.map(mark) }))
  }

  get prompts() {
    return this.promptsOf(this.#now)
  }

  promptsOf({ rows }: Conversation) {
    return rows.filter((seq) => this.attempts.has(seq))
  }

  /** Whether this prompt or reply is still part of the conversation, edited or not. */
  stands(seq: number) {
    return this.#now.rows.includes(seq) && !this.isDeleted(seq)
  }

  isDeleted(seq: number) {
    return this.#deleted.has(seq)
  }

  /** An edit shows in the place of the message that it changed. */
  rowOf(seq: number) {
    return this.#newestEdit.get(seq) ?? seq
  }

  #append(seq, message) {
    this.#lastNode = seq
    if (!isSaid(message)) return
    const { known, rows } = this.#now
    const isRow = ['user', 'model'].includes(message.source.kind)
    if (isRow) this.messages.push(seq)
    if (message.source.kind === 'model') this.#resultsOf.set(seq, [])
    if (message.source.kind === 'tool')
      this.#resultsOf.get(known.findLast((other) => this.#resultsOf.has(other))).push(seq)
    if (message.source.kind === 'user')
      this.attempts.set(seq, { parent: this.prompts.at(-1), left: this.#now })
    this.#wording.set(seq, sent(message))
    this.#node.set(seq, seq)
    this.#now = { known: [...known, seq], rows: isRow ? [...rows, seq] : rows }
  }

  #replace(seq, message, cited) {
    const held = this.#now.known.filter((known) => cited.includes(this.#node.get(known)))
    const reachesEnd = cited.includes(this.#lastNode)
    if (reachesEnd) this.#lastNode = seq
    const writer = writerOf(message)

    if (writer === 'dsh-recall-kit')
      this.#goBack(seq, cited[0], /^recall:.*:(\d+)$/.exec(message.id)?.[1], cited)
    else if (writer === 'dsh-rewind' || (writer === 'dsh-delete-turn' && reachesEnd))
      this.#goBack(seq, held[0])
    else if (writer === 'dsh-delete-turn') this.#delete(held)
    else if (writer.startsWith('compact')) this.#summarise(seq, message, held)
    else if (held.length === 1) this.#reword(seq, message, held[0])
  }

  #goBack(seq, target, copyCount?, cited = []) {
    this.tombstones.push(seq)
    const { known } = this.#now
    const then = this.#before.get(target)
    this.#goal = { ...then, known: then.known.filter((seq) => !this.#deleted.has(seq)) }
    // With no turn of its own, a tombstone keeps whatever stands before a message that the model still has.
    if (copyCount === undefined && known.includes(target))
      this.#goal = { ...then, known: known.slice(0, known.indexOf(target)) }
    this.#missing = Number(copyCount ?? 0)
    this.#reach(known.filter((seq) => !cited.includes(this.#node.get(seq))).length)
  }

  #copy(seq, message) {
    this.#lastNode = seq
    this.#missing--
    const count = this.#now.known.length
    if (isSaid(message)) this.#node.set(this.#goal.known[count], seq)
    this.#reach(count + Number(isSaid(message)))
  }

  /** A torn write leaves the first `count` messages, and the rows up to the last of them. */
  #reach(count) {
    const known = this.#goal.known.slice(0, count)
    const last = Math.max(...known.flatMap((seq) => this.#originals(seq)))
    this.#now =
      this.#missing === 0 ? this.#goal : { known, rows: this.#goal.rows.filter((seq) => seq <= last) }
  }

  #delete(held) {
    for (const seq of held.flatMap((seq) => [seq, ...this.#originals(seq)]))
      for (const gone of [seq, ...(this.#resultsOf.get(seq) ?? [])]) this.#deleted.add(gone)
    this.#now = { ...this.#now, known: this.#now.known.filter((seq) => !this.#deleted.has(seq)) }
  }

  #summarise(seq, message, held) {
    this.#swallowed.set(seq, held)
    this.#wording.set(seq, sent(message))
    this.#node.set(seq, seq)
    this.#now = { ...this.#now, known: [seq, ...this.#now.known.slice(held.length)] }
  }

  #reword(seq, message, original) {
    const old = this.#wording.get(original)
    const [block] = message.content
    // The new version may have been made of a copy, which has other call ids.
    const content =
      block.type === 'tool-result' ? [{ ...old.content[0], content: block.content }] : message.content
    this.#wording.set(original, { ...old, content })
    this.#node.set(original, seq)
    if (message.source.editedBy) this.#newestEdit.set(original, seq)
  }

  #offload(targets) {
    for (const { seq, imageIndexes } of targets) {
      const { content } = messageIn(this.#events[seq])
      const images = content.flatMap((block) => block.content ?? block).filter(({ type }) => type === 'image')
      for (const index of imageIndexes) this.#offloaded.add(images[index].attachment.attachmentId)
    }
  }

  #originals(seq): number[] {
    return this.#swallowed.get(seq)?.flatMap((part) => this.#originals(part)) ?? [seq]
  }
}
