/** Stands between one session's events and DSH's assembler, so that no tab ever learns of a hidden event. */
import * as v from 'valibot'
import type { Message, SessionEvent } from '../../../log/events.ts'
import { members, sameJson } from '../../../log/json.ts'
import { messageOf } from '../../../log/messages.ts'
import { typed } from '../../../log/typed.ts'
import { isPrompt } from '../../../recall/tree/prompts.ts'
import type { SeqSpan } from '../../../recall/tree/spans.ts'
import { isDropMark } from '../../../recall/format/drop-record.ts'
import { isOurs } from '../../../recall/format/tombstone.ts'
import type { View } from '../../../conversation/view.ts'
import { createStore, type Store } from '../state/store.ts'
import { NOTHING_HIDDEN, type SessionView } from '../state/views.ts'
import type { Assembler, FeedEntry, Publication, FeedStage } from './assembly.ts'
import { type GapFiller, lastSeqOf, spanOfGap } from './gaps.ts'
import { Sieve } from './sieve.ts'
import type { Dispose } from './types.ts'

const MAY_LOSE_A_PROMPT = new Set(['agent/inbox/spliced', 'turn/end'])
const PUBLICATION = v.picklist(['none', 'animation-frame', 'immediate'])
const WINDOW = v.object({
  entries: v.array(v.object({ event: v.object({ type: v.string(), seq: v.number() }) })),
  hasMore: v.boolean(),
})

/** The whole window, and what passed of it, when it was last sieved from its start. */
export interface Sieved {
  readonly view: View
  readonly loaded: readonly SessionEvent[]
  readonly shown: readonly SessionEvent[]
}

const NOTHING_LOADED: Sieved = { view: NOTHING_HIDDEN, loaded: [], shown: [] }

/**
 * While the window holds an event that may hide others, and the host's view is older than that event, the feed
 * *waits*: the assembler gets nothing, and the page stays as it is. So nothing hidden is drawn even for a frame.
 * It also waits while it fetches what the view shows of the window's gaps.
 */
export class Feed {
  readonly sieved: Store<Sieved> = createStore(NOTHING_LOADED)
  readonly #stage: FeedStage
  readonly #view: SessionView
  readonly #gaps: GapFiller
  /** The assembler's own methods. */
  readonly #inner: Assembler
  /** Undefined while the feed waits. */
  #sieve: Sieve | undefined
  #isConnected = false
  /** No view shows the session, and DSH wants the assembler empty. */
  #isReleased = false

  constructor(stage: FeedStage, view: SessionView, gaps: GapFiller) {
    const { assembler } = stage
    this.#stage = stage
    this.#view = view
    this.#gaps = gaps
    this.#inner = {
      replaceWindow: assembler.replaceWindow.bind(assembler),
      prepend: assembler.prepend.bind(assembler),
      append: assembler.append.bind(assembler),
      settleAssistant: assembler.settleAssistant?.bind(assembler),
      rebuildRegistry: assembler.rebuildRegistry.bind(assembler),
    }
  }

  /** Until the result is called, which gives the assembler the whole window again. */
  connect(): Dispose {
    const stage = this.#stage
    const inner = this.#inner
    const refill = (): Publication => this.#fill(inner.replaceWindow)
    const replaceWindow = (): Publication => {
      if (this.#isReleased) return inner.replaceWindow([], false)
      // DSH replaces the window after it has lost its connection, and so may have missed anything.
      this.#view.refresh()
      return refill()
    }
    v.assert(WINDOW, stage.window())
    // An assembler that was filled before the plugin came must not go on showing that while the feed waits.
    v.assert(PUBLICATION, inner.replaceWindow([], stage.window().hasMore))

    Object.assign(stage.assembler, {
      replaceWindow,
      rebuildRegistry: (entries) => {
        if (entries === undefined) return inner.rebuildRegistry()
        this.#isReleased = true
        this.sieved.set(NOTHING_LOADED)
        const emptied = inner.rebuildRegistry([], false)
        // A new session's window is empty too, and its first event must pass.
        this.#isReleased = entries.length < stage.window().entries.length
        if (!this.#isReleased) replaceWindow()
        return emptied
      },
      prepend: () => (this.#sieve ? this.#fill(inner.prepend) : 'none'),
      append: (entry) => this.#append(entry),
      settleAssistant: (attemptId, entry) =>
        (this.#sieve && inner.settleAssistant?.(attemptId, entry)) ?? 'none',
    } satisfies Assembler)

    const unsubscribe = this.#view.subscribe(() => {
      const [used, now] = [this.sieved.getSnapshot().view, this.#view.getSnapshot()]
      const isSame = sameJson(
        [used.hidden, used.skipped, used.notices, used.dropped],
        [now?.hidden, now?.skipped, now?.notices, now?.dropped],
      )
      if (!this.#isReleased && (!this.#sieve || !isSame)) stage.publish(refill())
    })
    this.#isConnected = true
    replaceWindow()
    stage.publish('immediate')

    return () => {
      this.#isConnected = false
      unsubscribe()
      Object.assign(stage.assembler, inner)
      if (this.#isReleased) return
      const { entries, hasMore } = stage.window()
      stage.publish(inner.replaceWindow(entries, hasMore))
    }
  }

  #fill(take: Assembler['replaceWindow']): Publication {
    const { entries: withGaps, hasMore } = this.#stage.window()
    const unanswered = withGaps.findLast(({ event }) => this.#isUnanswered(event))
    if (unanswered) return this.#waitFor(unanswered.event)

    const view = this.#view.getSnapshot() ?? NOTHING_HIDDEN
    const missing = this.#gaps.missing(withGaps, view)
    if (missing.length > 0) return this.#waitForEvents(missing)

    const entries = this.#gaps.filled(withGaps)
    const loaded = entries.map(({ event }) => event)
    const sieve = (this.#sieve = new Sieve(view))
    loaded.forEach((event) => this.#note(event))
    const passed = entries.flatMap((entry) => sieve.pass(entry))
    this.sieved.set({ view, loaded, shown: passed.map(({ event }) => event) })
    return take(passed, hasMore)
  }

  #append(entry: FeedEntry): Publication {
    const { event } = entry
    if (this.#isUnanswered(event)) return this.#waitFor(event)
    // Ask for a new view after each prompt, since it may add an attempt or end a notice. Also ask when a prompt on its
    // way may have been lost, since the notice that it was about to end then stays.
    const isOpenEnded = !this.#sieve || this.#view.getSnapshot()?.notices.some(({ isEnding }) => isEnding)
    if (isPrompt(event) || (isOpenEnded && MAY_LOSE_A_PROMPT.has(event.type))) this.#view.refresh(event.seq)
    this.#note(event)
    const [passed] = this.#sieve?.pass(entry) ?? []
    return passed ? this.#inner.append(passed) : 'none'
  }

  /** Keeps what our buttons need, and DSH's rows do not have. */
  #note(event: SessionEvent): void {
    const { type, seq, data } = event
    if (type === 'tool/result') this.#view.resultIds.set(seq, messageOf(event)?.id)
    // DSH logs this after 0.2.1-rc.3.
    if (type === 'agent/retry') this.#view.continuingTurns.add(members(data).turn)
  }

  #isUnanswered(event: SessionEvent): boolean {
    return lastSeqOf(event) >= (this.#view.getSnapshot()?.eventCount ?? 0) && mayHide(event)
  }

  #waitFor(event: SessionEvent): Publication {
    this.#sieve = undefined
    this.#view.refresh(lastSeqOf(event))
    return 'none'
  }

  #waitForEvents(spans: readonly SeqSpan[]): Publication {
    this.#sieve = undefined
    void this.#gaps.fetch(spans).then((hasThem) => {
      if (hasThem && this.#isConnected && !this.#isReleased)
        this.#stage.publish(this.#fill(this.#inner.replaceWindow))
    })
    return 'none'
  }
}

/** A gap, a replacement, or a message of ours. The first of those is the one in the inbox that opens our own turn. */
function mayHide(stored: SessionEvent): boolean {
  if (spanOfGap(stored) || typeof stored.surfaceOp === 'object') return true
  const event = typed(stored)
  switch (event.type) {
    case 'agent/inbox/spliced':
      return event.data.inserted.some(isOurs)
    case 'developer/message':
      return isOursOrDrop(event.data.message)
    case 'user/message':
      return isOursOrDrop(event.data)
    default:
      return false
  }
}

/** The record of a drop has a source of its own, and may be all that its write adds to the surface. */
function isOursOrDrop(message: Message): boolean {
  return isOurs(message) || isDropMark(message)
}
