import type { Block, EventDraft, Message, MessageSource, SessionEvent, SessionHeader } from '../log/events.ts'
import { type Format, replaceOp } from '../log/formats.ts'
import type { EventOf, EventType, TypedEvent } from '../log/typed.ts'
import { rangeOf } from '../recall/format/tombstone.ts'
import { planChange } from '../surface-fold/change.ts'
import { Fold } from '../surface-fold/fold.ts'
import type { SurfaceNode } from '../surface-fold/surface.ts'

/** A log in the making. Like DSH's `Session.append`, it checks only that an event fits the surface. */
export class Writer {
  readonly header: SessionHeader
  readonly format: Format
  readonly events: SessionEvent[] = []
  readonly fold: Fold
  readonly #latest = new Map<string, TypedEvent>()

  constructor(header: SessionHeader, events: Iterable<SessionEvent>) {
    this.header = header
    this.fold = new Fold(header, [], { upgrade: false })
    this.format = this.fold.format
    for (const event of events) this.adopt(event)
  }

  get surface(): Fold['nodes'] {
    return this.fold.nodes
  }

  get nextSeq(): number {
    return this.events.length
  }

  get nextTime(): number {
    return this.header.createdAt + this.nextSeq
  }

  /** Takes an event that already has its place. */
  adopt(event: SessionEvent): number {
    // The fold would only note a misfit, where DSH throws.
    planChange(this.surface, event, this.format)
    this.#latest.set(event.type, this.fold.accept(event).event)
    this.events.push(event)
    return event.seq
  }

  write(type: string, data: unknown, surface?: Omit<EventDraft, 'type' | 'data'>): number {
    return this.adopt({ type, seq: this.nextSeq, time: this.nextTime, data, ...surface })
  }

  /** Adds a node at the end of the surface. */
  say(type: string, data: unknown, sourceEventSeqs?: readonly number[]): number {
    return this.write(type, data, { surfaceOp: 'append', ...(sourceEventSeqs && { sourceEventSeqs }) })
  }

  replace(nodes: readonly SurfaceNode[], type: string, data: unknown, cited: readonly number[] = []): number {
    const seqs = nodes.map(({ seq }) => seq)
    const surfaceOp = replaceOp(this.format, rangeOf(seqs))
    return this.write(type, data, { surfaceOp, sourceEventSeqs: [...cited, ...seqs] })
  }

  message(role: string, content: readonly Block[], source: MessageSource): Message {
    return { id: `m${this.nextSeq}`, role, content, source }
  }

  /** A word such as `reply-12`, which no other event makes up. */
  word(kind: string): string {
    return `${kind}-${this.nextSeq}`
  }

  latestSeq(type: string): number {
    return this.#latest.get(type)?.seq ?? -1
  }

  latest<Type extends EventType>(type: Type): EventOf<Type> | undefined {
    return this.#latest.get(type) as EventOf<Type> | undefined
  }

  /** Ends an open turn as DSH does after a crash or in a fork. */
  closeTurn(cause: 'interrupted' | 'forked'): void {
    for (const event of this.fold.closers(cause)) this.adopt(event)
  }
}

export function textBlocks(text: string): Block[] {
  return [{ type: 'text', text }]
}

/** The words of `Writer.word`, and of generated prompts, that these messages hold. */
export function madeUpWords(messages: readonly { readonly content: unknown }[]): string[] {
  return messages.flatMap(({ content }) => JSON.stringify(content).match(/\b[a-z]+-\d+\b/g) ?? [])
}
