/**
 * What a conversation should be, worked out the slow way: keep a copy of it before every event, and let a
 * tombstone go back to a copy. It imports nothing from src, and it never reads what a copied message says.
 * Of a drop it reads only the record, so it does not know a drop whose write was torn.
 *
 * A message or a summary goes by the seq at which it first entered the log.
 */
import { isCopy, isSaid, messageIn, sent, writerOf } from './transcript.ts'

const PROMPTS = ['user', 'goal', 'schedule']
/** Who writes the messages that people see as rows. */
export const ROWS = [...PROMPTS, 'model']
/** What stays of a dropped turn. */
const LASTING = ['runtime-context', '@deepseek-ai/dsh-system-prompt', 'time-context']

const OUTPUT_LINE = { type: 'text', text: '[The user removed this output from the conversation.]' }
const ATTACHMENT_LINE = { type: 'text', text: '[The user removed an attachment from the conversation.]' }

interface Conversation {
  /** Every message, in order, as if nothing had been summarised or dropped. */
  said: number[]
  summaries: number[]
  /** The prompts and replies that people see. */
  rows: number[]
}

export class PlainModel {
  #now: Conversation = { said: [], summaries: [], rows: [] }
  readonly #before = new Map<number, Conversation>()
  /** The seq of the message with each id, and the last node of the surface. */
  readonly #seqs = new Map<string, number>()
  #lastNode = -1
  /** For each summary, all that went into it. */
  readonly #swallowed = new Map<number, number[]>()
  /** Where the newest tombstone leads, how many messages the model has of that, and how many copies have yet to come. */
  #goal: Conversation = this.#now
  #reached = 0
  #missing = 0

  // No tombstone takes these back.
  readonly #wording = new Map()
  readonly #deleted = new Set<number>()
  readonly #resultsOf = new Map<number, number[]>()
  readonly #offloaded = new Set<string>()
  readonly #newestEdit = new Map<number, number>()
  /** For each message, the prompt of its turn. */
  readonly #turnOf = new Map<number, number>()
  /** What is dropped, as `seq` or `seq#attachment`, each with the messages that went. And the same for each moment. */
  #dropped = new Map<string, number[]>()
  readonly #droppedBefore = new Map<number, Map<string, number[]>>()

  readonly #events
  /** Every prompt and reply. */
  readonly messages: number[] = []
  readonly tombstones: number[] = []
  /** For each prompt: the one before it, and the conversation when it was last part of it. */
  readonly attempts = new Map<number, { parent: number | undefined; left: Conversation }>()

  constructor(events) {
    this.#events = events
    let isDropping = false
    for (const event of events) {
      if (event.type === 'image/offload') this.#offload(event.data.targets)
      if (event.type === 'turn/end') isDropping = false
      if (!event.surfaceOp) continue
      const message = messageIn(event)
      if (event.surfaceOp === 'append') this.#lastNode = event.seq
      if (isDropping) continue
      if (message.id.startsWith('recall-v3:')) {
        this.#drop(message.id)
        isDropping = true
      } else if (event.surfaceOp === 'append' && isCopy(message)) this.#copy(message)
      else {
        for (const prompt of this.prompts) this.attempts.get(prompt).left = this.#now
        this.#before.set(event.seq, this.#now)
        this.#droppedBefore.set(event.seq, this.#dropped)
        if (!this.#seqs.has(message.id)) this.#seqs.set(message.id, event.seq)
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

  transcriptOf(conversation: Conversation) {
    return this.#known(conversation).map((seq) => {
      const message = this.#wording.get(seq)
      let index = 0
      const mark = (block) => {
        if (block.type === 'tool-result') return { ...block, content: body(block.content) }
        if (block.attachment && this.#dropped.has(`${seq}#${index++}`)) return ATTACHMENT_LINE
        return this.#offloaded.has(block.attachment?.attachmentId) ? { ...block, offloaded: true } : block
      }
      const body = (blocks) =>
        this.#dropped.has(`${seq}`) && blocks[0].type !== 'tool-result' ? [OUTPUT_LINE] : blocks.map(mark)
      const { replayState: _signed, ...unsigned } = message.route ?? {}
      const isStale = message.route && this.#isOutdated(seq, seq, conversation)
      return { ...message, content: body(message.content), ...(isStale && { route: unsigned }) }
    })
  }

  get prompts() {
    return this.promptsOf(this.#now)
  }

  promptsOf({ rows }: Conversation) {
    return rows.filter((seq) => this.attempts.has(seq))
  }

  /** Whether this prompt or reply is still part of the conversation, edited or not. */
  stands(seq: number) {
    return this.#now.rows.includes(seq) && !this.isDeleted(seq) && !this.#isInDroppedTurn(seq)
  }

  isDeleted(seq: number) {
    return this.#deleted.has(seq)
  }

  /** An edit shows in the place of the message that it changed. */
  rowOf(seq: number) {
    return this.#newestEdit.get(seq) ?? seq
  }

  /** What the model has: the furthest summary that no drop has outdated, and the messages after it. */
  #known(conversation: Conversation) {
    const [summary] = conversation.summaries
      .filter((seq) => !this.#isOutdated(seq, this.#lastIn(seq), conversation))
      .toSorted((a, b) => this.#lastIn(b) - this.#lastIn(a) || b - a)
    const after = conversation.said.filter((seq) => summary === undefined || seq > this.#lastIn(summary))
    return [summary ?? [], after]
      .flat()
      .filter((seq) => !this.#deleted.has(seq) && !this.#isInDroppedTurn(seq))
  }

  /** Whether what is dropped of the messages up to `last` differs from when the message at `seq` was written. */
  #isOutdated(seq, last, { said }: Conversation) {
    const [then, now] = [this.#droppedBefore.get(seq), this.#dropped]
    return [...then.keys(), ...now.keys()].some((key) => {
      const part = Number.parseInt(key)
      const rowsOf = (set) =>
        String(set.get(key)?.filter((gone) => gone === part || this.messages.includes(gone)))
      return part <= last && said.includes(part) && rowsOf(then) !== rowsOf(now)
    })
  }

  /** Whether the message is in a dropped turn, or is a dropped output. */
  isDropped(seq) {
    return this.#isInDroppedTurn(seq) || (this.#dropped.get(`${seq}`)?.includes(seq) ?? false)
  }

  #isInDroppedTurn(seq) {
    return this.#dropped.get(`${this.#turnOf.get(seq)}`)?.includes(seq) ?? false
  }

  #drop(id: string) {
    this.#dropped = new Map(this.#dropped)
    for (const change of id.split(':')[3].split(',')) {
      const [messageId, attachment] = change.slice(1).split('#')
      const seq = this.#seqs.get(messageId)
      const key = attachment === undefined ? `${seq}` : `${seq}#${attachment}`
      const turn = [...this.#turnOf].filter(([, prompt]) => prompt === seq).map(([member]) => member)
      if (change.startsWith('-')) this.#dropped.delete(key)
      else this.#dropped.set(key, attachment === undefined && turn.length > 0 ? turn : [seq])
    }
  }

  #append(seq, message) {
    if (!isSaid(message)) return
    const { said, summaries, rows } = this.#now
    const writer = writerOf(message)
    const isRow = ROWS.includes(writer)
    if (isRow) this.messages.push(seq)
    if (writer === 'model') this.#resultsOf.set(seq, [])
    if (writer === 'tool') this.#resultsOf.get(said.findLast((other) => this.#resultsOf.has(other))).push(seq)
    if (PROMPTS.includes(writer)) this.attempts.set(seq, { parent: this.prompts.at(-1), left: this.#now })
    this.#wording.set(seq, sent(message))
    this.#now = { said: [...said, seq], summaries, rows: isRow ? [...rows, seq] : rows }
    if (!LASTING.includes(writer)) this.#turnOf.set(seq, this.prompts.at(-1))
  }

  /** The messages that these nodes hold, of those that the model has. */
  #heldBy(cited: number[]) {
    const ids = cited
      .map((seq) => this.#events[seq])
      .flatMap((event) => (event.surfaceOp ? messageIn(event).id : []))
    const held = ids.map((id) => this.#seqs.get(id.replace(/^recall-copy:[^:]*:/, '')))
    return this.#known(this.#now).filter((seq) => held.includes(seq))
  }

  #replace(seq, message, cited) {
    const reachesEnd = cited.includes(this.#lastNode)
    if (reachesEnd) this.#lastNode = seq
    const writer = writerOf(message)
    const held = this.#heldBy(cited)

    if (writer === 'dsh-recall-kit') {
      this.#lastNode = seq
      // The target is cited too, and need not be one of the replaced nodes. The event before lists just those.
      const shadowed = this.#heldBy(this.#events[seq - 1].data.shadowedSeqs)
      this.#goBack(seq, cited[0], /^recall:.*:(\d+)$/.exec(message.id)?.[1], shadowed)
    } else if (writer === 'dsh-rewind' || (writer === 'dsh-delete-turn' && reachesEnd))
      this.#goBack(seq, held[0], undefined, held)
    else if (writer === 'dsh-delete-turn') this.#delete(held)
    else if (writer.startsWith('compact')) this.#summarise(seq, message, held)
    else if (held.length === 1) this.#reword(seq, message, held[0])
  }

  #goBack(seq, target, copyCount, shadowed) {
    this.tombstones.push(seq)
    const known = this.#known(this.#now)
    this.#goal = this.#before.get(target)
    // With no turn of its own, a tombstone keeps whatever stands before a message that the model still has.
    if (copyCount === undefined && known.includes(target)) {
      const withParts = (part) => [part, ...(this.#swallowed.get(part) ?? []).flatMap(withParts)]
      const held = known.flatMap(withParts)
      const kept = this.#now.summaries.filter(
        (summary) => held.includes(summary) && this.#lastIn(summary) < target,
      )
      this.#goal = { ...this.#goal, summaries: [...this.#goal.summaries, ...kept] }
    }
    this.#missing = Number(copyCount ?? 0)
    this.#reach(known.length - shadowed.length)
  }

  #copy(message) {
    this.#missing--
    this.#reach(this.#reached + Number(isSaid(message)))
  }

  /** A torn write leaves the first `count` messages, and the rows up to the last of them. */
  #reach(count) {
    this.#reached = count
    const known = this.#known(this.#goal).slice(0, count)
    const last = Math.max(...known.map((seq) => this.#lastIn(seq)))
    const upToLast = (seqs) => seqs.filter((seq) => this.#lastIn(seq) <= last)
    const { said, summaries, rows } = this.#goal
    this.#now =
      this.#missing === 0
        ? this.#goal
        : { said: upToLast(said), summaries: upToLast(summaries), rows: upToLast(rows) }
  }

  #delete(held) {
    for (const seq of held) {
      for (const gone of [seq, ...(this.#resultsOf.get(seq) ?? [])]) this.#deleted.add(gone)
      this.#delete(this.#swallowed.get(seq) ?? [])
    }
  }

  #summarise(seq, message, held) {
    this.#swallowed.set(seq, held)
    this.#wording.set(seq, sent(message))
    this.#now = { ...this.#now, summaries: [...this.#now.summaries, seq] }
  }

  #reword(seq, message, original) {
    const old = this.#wording.get(original)
    const [block] = message.content
    // The new version may have been made of a copy, which has other call ids.
    const content =
      block.type === 'tool-result' ? [{ ...old.content[0], content: block.content }] : message.content
    this.#wording.set(original, { ...old, content })
    this.#seqs.set(message.id, original)
    if (message.source.editedBy) this.#newestEdit.set(original, seq)
  }

  #offload(targets) {
    for (const { seq, imageIndexes } of targets) {
      const { content } = messageIn(this.#events[seq])
      const images = content.flatMap((block) => block.content ?? block).filter(({ type }) => type === 'image')
      for (const index of imageIndexes) this.#offloaded.add(images[index].attachment.attachmentId)
    }
  }

  /** The newest message that went into a summary. Of any other message, its own seq. */
  #lastIn(seq): number {
    const held = this.#swallowed.get(seq)
    return held ? Math.max(-1, ...held.map((part) => this.#lastIn(part))) : seq
  }
}
