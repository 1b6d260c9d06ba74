import type { Block, Message, SessionEvent, SessionHeader } from '../../log/events.ts'
import type { Format } from '../../log/formats.ts'
import { messageOf } from '../../log/messages.ts'
import type { EventOf, EventType, TypedEvent } from '../../log/typed.ts'
import { Fold } from '../../surface-fold/fold.ts'
import type { Surface, SurfaceChange } from '../../surface-fold/surface.ts'
import { attachmentsOf } from '../format/dropped-content.ts'
import { Lineage } from './lineage.ts'
import { Settings } from './settings.ts'
import { type SeqSpan, countBelow, within } from './spans.ts'
import { TurnFrames } from './turn-frames.ts'
import { Visibility } from './visibility.ts'

/** One log, indexed for deciding a recall. It grows with the log, an event at a time, and never throws on one. */
export class History {
  readonly header: SessionHeader
  readonly format: Format
  readonly fold: Fold
  readonly visibility = new Visibility()
  readonly lineage = new Lineage(this)
  readonly settings: Settings
  /** Oldest first. */
  readonly titles: EventOf<'session/title'>[] = []
  readonly inboxChanges: EventOf<'agent/inbox/spliced'>[] = []
  readonly frames = new TurnFrames()
  readonly #events: TypedEvent[] = []
  readonly #latest = new Map<string, TypedEvent>()
  readonly #asTyped = new Map<string, readonly Block[]>()

  /** Given the fold of a log that is being loaded, it is told of each event through `observe`. */
  constructor(source: SessionHeader | Fold, events: Iterable<SessionEvent> = []) {
    this.fold = source instanceof Fold ? source : new Fold(source)
    this.header = this.fold.header
    this.format = this.fold.format
    this.settings = new Settings(this.visibility, this.header.cwd)
    for (const event of events) this.append(event)
  }

  append(stored: SessionEvent): void {
    const { event, change } = this.fold.accept(stored)
    this.observe(event, change)
  }

  /** Takes an event that the fold has just accepted. */
  readonly observe = (event: TypedEvent, change: SurfaceChange | undefined): void => {
    if (event.type === 'assistant/chunk') return
    this.#events.push(event)
    this.#latest.set(event.type, event)
    const replacement = this.visibility.addTyped(event)
    this.settings.add(event, replacement)
    if (change) this.lineage.add(change, replacement)
    if (event.type === 'session/title') this.titles.push(event)
    this.frames.add(event)
    if (event.type !== 'agent/inbox/spliced') return
    this.inboxChanges.push(event)
    for (const { id, content } of event.data.inserted) this.#asTyped.set(id, content)
  }

  /** The seq of the next event. */
  get eventCount(): number {
    return this.fold.eventCount
  }

  /** Every event but the stream chunks of the early formats, so an index here is no seq. */
  get events(): readonly TypedEvent[] {
    return this.#events
  }

  get surface(): Surface {
    return this.fold.surface
  }

  eventAt(seq: number): TypedEvent | undefined {
    const event = this.#events[countBelow(this.#events, seq)]
    return event?.seq === seq ? event : undefined
  }

  messageAt(seq: number): Message | undefined {
    const event = this.eventAt(seq)
    return event?.surfaceOp ? messageOf(event) : undefined
  }

  /** The events in these spans, without our own. */
  eventsIn(spans: readonly SeqSpan[]): TypedEvent[] {
    return within(
      this.#events,
      spans.flatMap((span) => this.visibility.outsideOwn(span)),
    )
  }

  latest<Type extends EventType>(type: Type): EventOf<Type> | undefined {
    return this.#latest.get(type) as EventOf<Type> | undefined
  }

  /** The seq of the message with this id. A copy or another plugin's edit means the original. */
  seqOfMessage(id: string): number | undefined {
    return this.visibility.seqOfMessage(id)
  }

  /** What of the prompt at `seq` may be sent again or returned to the composer: all but its dropped attachments. */
  keptContentOf(seq: number): readonly Block[] {
    const content = this.contentOf(seq)
    const dropped = this.visibility.drops.ofMessage(seq)?.attachments ?? []
    const gone = attachmentsOf(content).filter(({ index }) => dropped.includes(index))
    return content.filter((block) => !gone.some((attachment) => attachment.block === block))
  }

  /** The message at `seq` as it was typed, before DSH resolved the references in it, or as it was last edited. */
  contentOf(seq: number): readonly Block[] {
    const event = this.eventAt(this.visibility.editOf(seq) ?? seq)
    const message = event && messageOf(event)
    return (event?.seq === seq ? this.#asTyped.get(message?.id ?? '') : undefined) ?? message?.content ?? []
  }
}
