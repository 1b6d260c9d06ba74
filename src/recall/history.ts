import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { type Format, formatOf } from '../log/formats.ts'
import { items, members } from '../log/json.ts'
import { isDialogue, isMessage, messageOf } from '../log/messages.ts'
import { LogError } from '../log/problem.ts'
import { planChange } from '../surface-fold/change.ts'
import { publish } from '../surface-fold/fold.ts'
import { SurfaceList } from '../surface-fold/surface-list.ts'
import type { Surface, SurfaceChange } from '../surface-fold/surface.ts'
import { Lineage } from './lineage.ts'
import type { BusyReason } from './request.ts'
import { countBelow } from './spans.ts'
import { Visibility } from './visibility.ts'

/**
 * One log, indexed for deciding a recall. It grows with the log, an event at a time, and judges nothing: an
 * event that it does not understand has no effect.
 */
export class History {
  readonly header: SessionHeader
  readonly format: Format
  readonly visibility = new Visibility()
  readonly lineage = new Lineage(this.visibility.replacements)
  /** Every `session/title` event, oldest first. */
  readonly titles: SessionEvent[] = []
  /** The seq of the next event. */
  eventCount = 0
  readonly #events: SessionEvent[] = []
  readonly #latest = new Map<string, SessionEvent>()
  readonly #messageSeqs = new Map<string, number>()
  readonly #queuedCopies = new Map<string, unknown>()
  readonly #list = new SurfaceList()
  #surface: Surface | undefined

  constructor(header: SessionHeader, events: Iterable<SessionEvent> = []) {
    this.header = header
    this.format = formatOf(header)
    for (const event of events) this.append(event)
  }

  append(event: SessionEvent): void {
    this.eventCount = event.seq + 1
    if (event.type === 'assistant/chunk') return
    this.#events.push(event)
    this.#latest.set(event.type, event)

    const change = this.#plan(event)
    if (event.surfaceOp !== undefined && !change) return
    this.visibility.add(event)
    this.#index(event)
    if (!change) return
    this.#list.apply(change)
    this.lineage.add(change)
    this.#surface = undefined
  }

  /** Every event but the stream chunks of the early formats, so an index here is no seq. */
  get events(): readonly SessionEvent[] {
    return this.#events
  }

  get surface(): Surface {
    return (this.#surface ??= publish(this.header.version, this.#list.toArray()))
  }

  /** What is open at the end of the log. A restart abandons a compaction, but only closes a turn with events. */
  get busy(): BusyReason | undefined {
    const seqOf = (type: string): number => this.latest(type)?.seq ?? -1
    if (seqOf('turn/start') > seqOf('turn/end')) return 'running'
    const lastClosed = Math.max(seqOf('compaction/end'), seqOf('session/end-seed'))
    return seqOf('compaction/start') > lastClosed ? 'compacting' : undefined
  }

  eventAt(seq: number): SessionEvent | undefined {
    const event = this.#events[countBelow(this.#events, seq)]
    return event?.seq === seq ? event : undefined
  }

  latest(type: string): SessionEvent | undefined {
    return this.#latest.get(type)
  }

  /** The seq of the newest human message, edit or reply with this id. */
  seqOfMessage(id: string): number | undefined {
    return this.#messageSeqs.get(id)
  }

  /** A prompt's content as it entered the inbox, before DSH resolved the references in it. */
  queuedCopy(id: string): unknown {
    return this.#queuedCopies.get(id)
  }

  #plan(event: SessionEvent): SurfaceChange | undefined {
    try {
      return planChange(this.#list, event, this.format)
    } catch (error) {
      if (error instanceof LogError) return undefined
      throw error
    }
  }

  #index(event: SessionEvent): void {
    if (event.type === 'session/title') this.titles.push(event)
    if (event.type === 'agent/inbox/spliced') {
      for (const { id, content } of items(members(event.data).inserted).filter(isMessage))
        this.#queuedCopies.set(id, content)
    }
    const isEdit = this.visibility.replacements.get(event.seq)?.kind === 'edit'
    const message = isDialogue(event) || isEdit ? messageOf(event) : undefined
    if (message) this.#messageSeqs.set(message.id, event.seq)
  }
}
