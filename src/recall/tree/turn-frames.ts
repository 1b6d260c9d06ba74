import { members } from '../../log/json.ts'
import type { TypedEvent } from '../../log/typed.ts'

const FRAME_TYPES = new Set(['turn/start', 'step/start', 'step/end', 'turn/end', 'workspace/changes'])

/** The events that begin and end each turn and its steps, so that a reader need not search the log for them. */
export class TurnFrames {
  /** As DSH counts them: each step that has ended, and each turn that has such a step. */
  readonly totals = { turns: 0, steps: 0 }
  readonly #byTurn = new Map<unknown, TypedEvent[]>()
  #isTurnCounted = false

  add(event: TypedEvent): void {
    if (!FRAME_TYPES.has(event.type)) return
    const { turn } = members(event.data)
    const frames = this.#byTurn.get(turn) ?? []
    this.#byTurn.set(turn, frames)
    frames.push(event)
    if (event.type === 'turn/start') this.#isTurnCounted = false
    if (event.type !== 'step/end') return
    this.totals.steps++
    if (!this.#isTurnCounted) this.totals.turns++
    this.#isTurnCounted = true
  }

  /** The frames of every turn that one of these events names. */
  around(events: readonly TypedEvent[]): TypedEvent[] {
    const turns = new Set(events.map(({ data }) => members(data).turn))
    return [...turns].flatMap((turn) => this.#byTurn.get(turn) ?? []).sort((a, b) => a.seq - b.seq)
  }
}
