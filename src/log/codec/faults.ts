import type { Place, Problem } from '../problem.ts'

/** A fault of the bytes that costs no whole row. A torn tail is half a row or frame with no row behind it. */
export type FlawKind = 'bom' | 'blank-lines' | 'zeros' | 'torn-tail' | 'framing'

export interface Flaw extends Place {
  readonly kind: FlawKind
}

/** A problem as the reader finds it. */
export interface Fault extends Problem {
  readonly flaw?: FlawKind | undefined
}

/** Sorts the faults of one read into flaws, which encoding the rows again would mend, and losses. */
export class Faults {
  /** The first place where something other than a torn tail could not be read. */
  loss: Problem | undefined
  readonly #flaws = new Map<FlawKind, Flaw>()
  #halfRow: Problem | undefined

  /** The first of each kind. */
  get flaws(): Flaw[] {
    return [...this.#flaws.values()]
  }

  note({ flaw: kind, ...problem }: Fault): Problem {
    const { line, byteOffset } = problem
    if (kind && !this.#flaws.has(kind)) this.#flaws.set(kind, line ? { kind, line } : { kind, byteOffset })
    if (problem.lost) {
      this.noteRow()
      if (kind) this.#halfRow = problem
      else this.loss ??= problem
    }
    return problem
  }

  /** Half a row is no torn tail if more follows it. */
  noteRow(): void {
    this.loss ??= this.#halfRow
  }
}
