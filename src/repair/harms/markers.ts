/** A marker is the message that another plugin leaves in the place of what it cut or edited. */
import type { Message, SessionEvent } from '../../log/events.ts'
import { type Format, formatOf, pluginSource, replacedRange } from '../../log/formats.ts'
import { type JsonObject, isText, members, sameJson } from '../../log/json.ts'
import { isMessage, isReply, messageOf, producerOf } from '../../log/messages.ts'
import { LogError, toProblem } from '../../log/problem.ts'
import { planChange } from '../../surface-fold/change.ts'
import { SurfaceList } from '../../surface-fold/surface-list.ts'
import { type SurfaceNode, protectedHead } from '../../surface-fold/surface.ts'
import { isBlank } from './blank-prompt.ts'
import { EDITOR, type ForeignChange, recogniseForeign } from '../../recall/other-plugins.ts'
import { Replacements } from '../../recall/replacements.ts'
import { estimateNodes } from '../../recall/tokens.ts'
import { isOurs, markerLine, pruneEvent, tombstoneEvent } from '../../recall/tombstone.ts'
import type { Fix, Harm, Remedy } from '../harm.ts'
import { isCleared } from './marker-frames.ts'
import { isSound } from '../soundness.ts'

const UNKNOWN: ForeignChange = { writer: 'another plugin', kind: 'cut' }

/** Makes each harmful marker a user message at the same seq, and sets right the price that comes before it. */
const mend: Remedy = ({ header, events }, note) => {
  const healer = new MarkerHealer(formatOf(header), note)
  for (const event of events) {
    try {
      healer.take(event, events[event.seq + 1])
    } catch (error) {
      throw LogError.from(toProblem(error, { seq: event.seq }))
    }
  }
  return { header, events: healer.events }
}

class MarkerHealer {
  readonly events: SessionEvent[] = []
  readonly #format: Format
  readonly #note: (fix: Fix) => void
  readonly #surface = new SurfaceList()
  readonly #replacements = new Replacements()
  #step: JsonObject | undefined
  #lastToolCall = -1

  constructor(format: Format, note: (fix: Fix) => void) {
    this.#format = format
    this.#note = note
  }

  take(found: SessionEvent, next: SessionEvent | undefined): void {
    const { type, seq, data } = found
    if (type === 'step/start' || type === 'step/end')
      this.#step = type === 'step/start' ? members(data) : undefined
    if (type === 'tool/call') this.#lastToolCall = seq

    const range = this.#format.surfaceRoles.has(type) ? replacedRange(found) : undefined
    const shadowed = range && this.#surface.span(range)
    const event = (shadowed && this.#heal(found, shadowed, next)) ?? found
    if (event === found) this.#replacements.add(event)
    if (shadowed) this.#price(shadowed, event !== found)
    const change = planChange(this.#surface, event, this.#format)
    if (change) this.#surface.apply(change)
    this.events.push(event)
  }

  #heal(
    event: SessionEvent,
    shadowed: SurfaceNode[],
    next: SessionEvent | undefined,
  ): SessionEvent | undefined {
    // A user message whose type was changed by hand still holds its message in `data`.
    const message = messageOf(event) ?? (isMessage(event.data) ? event.data : undefined)
    const foreign = message && this.#writerOf(event, message, shadowed)
    if (!message || !foreign || !this.#isHarmful(event, message, next)) return undefined

    const { seq, time } = event
    const seqs = shadowed.map((node) => node.seq)
    const line = markerLine(this.#lastToolCall > (shadowed[0]?.origin ?? seq))
    const own = this.#asUserMessage({ ...event, sourceEventSeqs: seqs }, message, foreign, line)
    if (!own) return undefined
    const replacement = this.#replacements.add(own)
    if (replacement?.kind !== 'recall' || foreign.writer === EDITOR) {
      const name = `the ${foreign.kind} by ${foreign.writer}`
      this.#note({
        kind: 'tombstone',
        seq,
        message: `rewrite ${name} as a sound user message; it stays in force`,
      })
      return own
    }
    const { target } = replacement
    this.#note({
      kind: 'tombstone',
      seq,
      message: `rewrite the recall by ${foreign.writer} as our tombstone; the messages from seq ${target} stay recalled`,
    })
    const parts = {
      id: `repaired-${time}-${seq}`,
      action: 'recall',
      target,
      shadowed: seqs,
      content: line,
    } as const
    const { type, ...rest } = tombstoneEvent(this.#format, parts)
    return { type, seq, time, ...rest }
  }

  /** Undefined for what must not become a user message: DSH's own replacements, and an edited reply. */
  #writerOf(event: SessionEvent, message: Message, shadowed: SurfaceNode[]): ForeignChange | undefined {
    const isDshs = event.type === 'tool/result' || producerOf(message) === 'compact-checkpoint'
    if (isDshs || isOurs(message) || shadowed[0] === protectedHead(this.#surface)) return undefined
    if (isBlank(message)) return recogniseForeign(event, message) ?? UNKNOWN
    return message.role === 'user' ? recogniseForeign(event, message) : undefined
  }

  #isHarmful(event: SessionEvent, message: Message, next: SessionEvent | undefined): boolean {
    if (!isSound(event, this.#format)) return true
    if (event.type === 'user/message') {
      const citesChunk = event.sourceEventSeqs?.some((seq) => this.events[seq]?.type === 'assistant/chunk')
      return isBlank(message) || citesChunk === true
    }
    // No later format lets a reply replace anything.
    if (event.type === 'assistant/message') return true
    // The marker of an edited reply moves into a turn together with that reply.
    if (!this.#step) return !next || !isReply(next)
    const { turn, step } = members(event.data)
    return turn !== this.#step.turn || step !== this.#step.step
  }

  /** Keeps as much of the marker as a sound user message can hold. */
  #asUserMessage(
    { seq, time, surfaceOp, sourceEventSeqs }: SessionEvent,
    message: Message,
    { writer, kind }: ForeignChange,
    line: Message['content'],
  ): SessionEvent | undefined {
    const id = isText(message.id) ? message.id : `repaired-${time}-${seq}`
    const content = isBlank(message) ? line : message.content
    const posesAsDsh = message.source.kind === 'model' || message.source.kind === 'system-prompt'
    const named = pluginSource(this.#format, writer)
    // Only its source tells an edit from a cut.
    const sources = kind === 'edit' ? [message.source] : posesAsDsh ? [named] : [message.source, named]
    const envelope = { type: 'user/message', seq, time, surfaceOp, sourceEventSeqs }
    return sources
      .map((source) => ({ ...envelope, data: { id, role: 'user', content, source } }))
      .find((candidate) => isSound(candidate, this.#format))
  }

  /**
   * DSH's meter throws on a price for another range, and merely stays too high without one. So a price is never
   * inserted, which would move every later seq, but it takes a seq that this repair has freed.
   */
  #price(shadowed: readonly SurfaceNode[], isHealed: boolean): void {
    const before = this.events.at(-1)
    const seqs = shadowed.map(({ seq }) => seq)
    if (before?.type === 'compaction/prune') {
      const { shadowedRange, shadowedSeqs } = members(before.data)
      if (sameJson([shadowedRange, shadowedSeqs], [{ start: seqs[0], end: seqs.at(-1) }, seqs])) return
    } else if (!before || !isHealed || !isCleared(before)) return
    const { seq, time } = before
    const { type, data } = pruneEvent(seqs, estimateNodes(shadowed))
    this.events[seq] = { type, seq, time, data }
    this.#note({ kind: 'price', seq, message: "tell DSH's context meter what the next event removes" })
  }
}

export const markers: Harm = { mend }
