import { type SessionView, isHuman } from '../builders/session.ts'
import { type EventDraft, type Message, type SessionEvent, type SessionHeader, stamp } from '../log/events.ts'
import { formatOf } from '../log/formats.ts'
import { messageOf, textOf } from '../log/messages.ts'
import { bodyOf } from '../recall/format/dropped-content.ts'
import { isCopy } from '../recall/format/tombstone.ts'
import { History } from '../recall/tree/history.ts'
import { type Plan, type PlanOptions, planRecall } from '../recall/plan/plan.ts'
import { isRecallable } from '../recall/tree/prompts.ts'
import type { Catchup, DropTarget, Outcome, Request } from '../recall/plan/request.ts'
import { type SurfaceNode, deriveMessages } from '../surface-fold/surface.ts'
import { type CompactOptions, compact, offload } from './compaction.ts'
import { Loop, type LoopOptions, type TurnOptions } from './loop.ts'
import { deleteTurn, edit, rewind } from './other-plugins.ts'
import { Writer } from './writer.ts'

/** The formats that DSH's releases write and that we know every rule of. */
export type Version = 0 | 3 | 4

/** A prompt or a reply, or else a tool's result, by its text or by its seq. Of several with one text, the newest is meant. */
export type Target = string | number

export interface StoryOptions extends LoopOptions {
  readonly id?: string
  readonly cwd?: string
  readonly createdAt?: number
}

export interface RecallOptions {
  /** DSH dies, and is restarted: with `true` just before the tombstone, and with a number after that many events. */
  readonly crash?: boolean | number
  /** The tombstone gets no turn of its own, as where a live agent opens none. A request that needs copies then fails. */
  readonly betweenTurns?: boolean
}

export interface DropOptions extends Pick<RecallOptions, 'crash'> {
  /** Only the message's nth image or file, counted from 0. */
  readonly attachment?: number
}

/** A new session. The same calls always give the same events. */
export function story(version: Version = 4, options: StoryOptions = {}): Story {
  const { id = 'story', cwd = '/project', createdAt = 1_790_000_000_000 } = options
  const seed = formatOf({ version }).marksSeed && { isSeeded: false }
  return new Story({ version, id, createdAt, cwd, ...seed, delegationDepth: 0 }, [], options)
}

/**
 * Builds a session log by telling what happens in it. Each method appends what DSH would and returns the same
 * story, except for `fork`. A turn costs the same however long the log is; the other methods read the surface.
 */
export class Story implements SessionView {
  readonly #log: Writer
  readonly #loop: Loop
  readonly #options: LoopOptions
  #calls: (readonly [method: string, ...args: unknown[]])[] = []
  #history: History | undefined

  /** Goes on from events that exist already, such as those of a stored log. */
  constructor(header: SessionHeader, events: Iterable<SessionEvent> = [], options: LoopOptions = {}) {
    this.#log = new Writer(header, events)
    this.#loop = new Loop(this.#log, options)
    this.#options = options
  }

  get header(): SessionHeader {
    return this.#log.header
  }

  get events(): readonly SessionEvent[] {
    return this.#log.events
  }

  /** The surface as it is now. */
  get nodes(): SurfaceNode[] {
    return this.#log.surface.toArray()
  }

  /** The nodes that are human messages. */
  get prompts(): SurfaceNode[] {
    return this.nodes.filter(isHuman)
  }

  /** The model's history as it is now. */
  get messages(): Message[] {
    return deriveMessages(this)
  }

  /** The log as it is now, indexed for `planRecall` and `previewRecall`. */
  get history(): History {
    const history = (this.#history ??= new History(this.header))
    for (const event of this.events.slice(history.eventCount)) history.append(event)
    return history
  }

  seqOf(target: Target): number {
    if (typeof target === 'number') return target
    const matches = this.events.filter((event) => {
      const message = event.surfaceOp === 'append' && !isCopy(event) && messageOf(event)
      return message && textOf(bodyOf(message)) === target
    })
    const found = matches.findLast(isRecallable) ?? matches.findLast(({ type }) => type === 'tool/result')
    if (!found) throw new RangeError(`No message has the text ${JSON.stringify(target)}.`)
    return found.seq
  }

  /** What a request would append, by default in a turn of its own. The story does not change. */
  plan(request: Request | Catchup, options: Partial<PlanOptions> = {}): Outcome<Plan> {
    return planRecall(this.history, request, {
      id: `r${this.#log.nextSeq}`,
      time: this.#log.nextTime,
      turn: 'new',
      ...options,
    })
  }

  turn(prompt: string, options: TurnOptions = {}): this {
    this.#tell('turn', prompt, options).#loop.run(prompt, options)
    return this
  }

  /** `/compact`. For automatic compaction and pruning, see `TurnOptions`. */
  compact(options: CompactOptions = {}): this {
    compact(this.#tell('compact', options).#log, options)
    return this
  }

  /** DSH stops sending the oldest `count` images. Before v4 nothing happens. */
  offload(count: number): this {
    offload(this.#tell('offload', count).#log, count)
    return this
  }

  /** The user types a title. */
  rename(title: string): this {
    this.#tell('rename', title).#log.write('session/title', {
      title,
      messageSeqs: [],
      source: { kind: 'user' },
    })
    return this
  }

  /** Throws if the recall is refused; `plan` gives the refusal as a value. */
  recall(target: Target, options: RecallOptions = {}): this {
    return this.#tell('recall', target, options).#apply({ boundary: this.seqOf(target) }, options)
  }

  /** Undoes the tombstone at this seq; by default the newest visible recall. */
  undo(boundary?: number, options: RecallOptions = {}): this {
    return this.#tell('undo', boundary, options).#apply({ undo: true, boundary }, options)
  }

  /** Brings back the attempt that begins with this prompt. */
  switchTo(target: Target, options: RecallOptions = {}): this {
    const event = this.events[this.seqOf(target)]
    const messageId = (event && messageOf(event)?.id) ?? ''
    return this.#tell('switchTo', target, options).#apply({ switch: true, messageId }, options)
  }

  /** Drops a prompt's turn or a tool's output, or one attachment of either. */
  drop(target: Target, options: DropOptions = {}): this {
    return this.#tell('drop', target, options).#apply({ drop: [this.#partOf(target, options)] }, options)
  }

  putBack(target: Target, options: DropOptions = {}): this {
    return this.#tell('putBack', target, options).#apply(
      { putBack: [this.#partOf(target, options)] },
      options,
    )
  }

  /** Another plugin, dsh-rewind, cuts from this prompt to the end. */
  rewind(target: Target): this {
    rewind(this.#tell('rewind', target).#log, this.seqOf(target))
    return this
  }

  /** Another plugin, dsh-delete-turn, cuts out this prompt and its replies. */
  deleteTurn(target: Target): this {
    deleteTurn(this.#tell('deleteTurn', target).#log, this.seqOf(target))
    return this
  }

  /** Another plugin, dsh-edit-turn, changes this prompt. */
  edit(target: Target, text: string): this {
    edit(this.#tell('edit', target, text).#log, this.seqOf(target), text)
    return this
  }

  /** Any events. As in a live DSH, only what they do to the surface is checked. */
  append(...drafts: readonly EventDraft[]): this {
    const log = this.#tell('append', ...drafts).#log
    for (const event of stamp(drafts, log.nextSeq, log.nextTime)) log.adopt(event)
    return this
  }

  /** DSH starts again, and closes a turn that was left open. */
  restart(): this {
    return this.#tell('restart').#resume()
  }

  /** The same session after the same calls, which can go on without changing this story. */
  copy(): Story {
    const copy = new Story(this.header, this.events, this.#options)
    copy.#calls = [...this.#calls]
    copy.#loop.continueFrom(this.#loop)
    return copy
  }

  /** A new session that begins with the events up to and including `boundary`; by default all of them. */
  fork(boundary?: number): Story {
    const seed = this.events.slice(0, boundary === undefined ? undefined : boundary + 1)
    const { marksSeed } = this.#log.format
    const header = {
      ...this.header,
      id: `${this.header.id}-fork`,
      parentSession: this.header.id,
      ...(marksSeed ? { isSeeded: true } : { seedLength: seed.length }),
    }
    const child = new Story(header, seed, this.#options)
    child.#calls = [...this.#calls, ['fork', boundary]]
    if (!marksSeed && child.#log.fold.turns.turn !== undefined)
      throw new RangeError('Format v0 cannot fork inside a turn.')
    child.#log.write('session/end-seed', marksSeed ? { inherited: true } : {})
    child.#log.closeTurn('forked')
    return child
  }

  /** The calls that built this story, as code. */
  toString(): string {
    const calls = this.#calls.map(([method, ...args]) => {
      const texts = args.map((arg) => JSON.stringify(arg) ?? 'undefined')
      const given = texts.findLastIndex((text) => text !== '{}' && text !== 'undefined') + 1
      return `\n  .${method}(${texts.slice(0, given).join(', ')})`
    })
    return `story(${this.header.version})${calls.join('')}`
  }

  #tell(method: string, ...args: unknown[]): this {
    this.#calls.push([method, ...args])
    return this
  }

  #partOf(target: Target, { attachment }: DropOptions): DropTarget {
    return { seq: this.seqOf(target), attachment }
  }

  #apply(request: Request, { crash = false, betweenTurns }: RecallOptions): this {
    const plan = this.plan(request, betweenTurns ? { turn: undefined } : {})
    if (!plan.ok) throw new Error(plan.error.message, { cause: plan.error })
    const { events, seq } = plan.value
    const written = crash === false ? Infinity : crash === true ? seq - this.#log.nextSeq : crash
    for (const event of events.slice(0, written)) this.#log.adopt(event)
    if (crash !== false) return this.#resume()
    // In a live DSH it is the agent that opens our turn, so it knows of it.
    if (!betweenTurns) this.#loop.resume()
    return this
  }

  #resume(): this {
    this.#log.closeTurn('interrupted')
    this.#loop.resume()
    if (this.events.at(-1)?.type !== 'session/end-seed') this.#log.write('session/end-seed', {})
    return this
  }
}
