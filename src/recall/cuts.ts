import type { Replacement, Replacements } from './replacements.ts'
import { countBelow } from './spans.ts'

/** The seqs from `seq` to `last`, and the oldest cut that covers them. */
interface Stretch {
  readonly seq: number
  readonly last: number
  readonly cut: Replacement
}

/** What other plugins took out of the middle of the history, indexed so that a look-up does not grow with the log. */
export class Cuts {
  readonly #replacements: Replacements
  /** Ascending, and none overlaps another. */
  readonly #stretches: Stretch[] = []
  /** For a replacement, the oldest cut that it went into, directly or inside others. */
  readonly #takers = new Map<number, Replacement>()

  constructor(replacements: Replacements) {
    this.#replacements = replacements
  }

  add(cut: Replacement): void {
    this.#coverGaps(cut)
    const pending = [cut.seq]
    for (let holder = pending.pop(); holder !== undefined; holder = pending.pop()) {
      for (const seq of this.#replacements.takenBy(holder)) {
        this.#takers.set(seq, cut)
        // What an older cut took has its taker already.
        if (this.#replacements.get(seq)?.kind !== 'cut') pending.push(seq)
      }
    }
  }

  /** The oldest cut that removed the event at `seq`, whose place in the history is that of the message at `place`. */
  over(seq: number, place: number): Replacement | undefined {
    // In a tail the places of replacements may be unknown, but a cut always names those that it took.
    const taker = this.#takers.get(seq)
    if (taker) return taker
    const stretch = this.#stretches[countBelow(this.#stretches, place + 1) - 1]
    return stretch && place <= stretch.last && seq < stretch.cut.seq ? stretch.cut : undefined
  }

  #coverGaps(cut: Replacement): void {
    const stretches = this.#stretches
    let index = countBelow(stretches, cut.first + 1)
    for (let seq = Math.max(cut.first, (stretches[index - 1]?.last ?? -1) + 1); seq <= cut.last; index++) {
      const next = stretches[index] ?? { seq: Infinity, last: Infinity }
      if (seq < next.seq) stretches.splice(index++, 0, { seq, last: Math.min(cut.last, next.seq - 1), cut })
      seq = next.last + 1
    }
  }
}
