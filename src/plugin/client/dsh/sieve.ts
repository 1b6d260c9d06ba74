/** Turns a session's events into those of the conversation as people see it. */
import type { SessionEvent } from '../../../log/events.ts'
import { type JsonObject, members } from '../../../log/json.ts'
import type { View } from '../../../conversation/view.ts'
import { isHidden } from '../state/views.ts'
import type { FeedEntry } from './assembly.ts'
import { DroppedParts } from './dropped.ts'
import { DROPPED_TURN_KIND, NOTICE_KIND, noticeEvent } from './notice-node.ts'

/**
 * Takes events in log order, and drops those that the host calls hidden. What is left has to make sense to DSH,
 * so a few are kept or altered. An event whose `turn` is null stands between turns.
 */
export class Sieve {
  readonly #view: View
  readonly #dropped: DroppedParts
  /** The turn and step of the last event that passed and named one. */
  #place: JsonObject = {}
  /** The last turn whose start was dropped. */
  #hiddenTurn: unknown = null

  constructor(view: View) {
    this.#view = view
    this.#dropped = new DroppedParts(view.dropped)
  }

  /** None, or one. */
  pass(entry: FeedEntry): FeedEntry[] {
    const event = this.#shownAs(entry.event)
    if (event === undefined) return []
    const { turn, step } = members(event.data)
    if (typeof turn === 'number' && (turn !== this.#place.turn || step)) this.#place = { turn, step }
    return [this.#dropped.without(event === entry.event ? entry : { ...entry, event })]
  }

  #shownAs(event: SessionEvent): SessionEvent | undefined {
    const notice = this.#view.notices.find(({ seq }) => seq === event.seq)
    if (notice && !notice.isEnding) return noticeEvent(NOTICE_KIND, event, notice)
    const mark = this.#dropped.turnAt(event.seq)
    if (mark) return noticeEvent(DROPPED_TURN_KIND, event, mark)
    const isShown = !isHidden(this.#view, event.seq)
    const { turn, step } = members(event.data)
    const isInShownTurn = turn === this.#place.turn
    // Context that DSH added just before a recalled prompt still stands. If it kept its turn's number, the page would
    // draw an empty turn for it.
    const outlivesTurn = turn === this.#hiddenTurn
    switch (event.type) {
      case 'turn/start':
        if (!isShown) this.#hiddenTurn = turn
        return isShown ? event : undefined
      case 'developer/message':
        return isShown && !outlivesTurn ? event : undefined
      // A turn whose later part was recalled still ends, and still has its card of changed files.
      case 'step/end':
        return isInShownTurn && step === this.#place.step ? event : undefined
      case 'workspace/changes':
        return isInShownTurn ? event : undefined
      case 'turn/end':
        if (!isInShownTurn) return undefined
        return isShown ? event : amended(event, { reason: { kind: 'completed' } })
      // A summary can outlive the turn in which it was written.
      case 'compaction/start':
      case 'compaction/end':
        if (!isShown) return undefined
        return isInShownTurn ? event : amended(event, { turn: null })
      // These are logged only when they change, so they describe later requests too.
      case 'system/message':
      case 'request/header':
        return isShown && !outlivesTurn ? event : amended(event, { turn: null })
      // A change to the inbox always passes. It draws no row, and it names positions in the queue that are right only
      // if DSH has seen every earlier change.
      case 'agent/inbox/spliced':
        return event
      default:
        return isShown ? event : undefined
    }
  }
}

function amended(event: SessionEvent, changes: JsonObject): SessionEvent {
  return { ...event, data: { ...members(event.data), ...changes } }
}
