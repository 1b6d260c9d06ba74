import type { Place, Problem } from '../problem.ts'

/** A problem that costs no whole row, so that writing the rows out again fixes it. A torn tail is half a row or frame with no row behind it. */
export type ByteFixKind = 'bom' | 'blank-lines' | 'zeros' | 'torn-tail' | 'framing' | 'header'

export interface ByteFix extends Place {
  readonly kind: ByteFixKind
}

/** A problem as the reader finds it. */
export interface ReadProblem extends Problem {
  readonly byteFix?: ByteFixKind | undefined
}

/** Sorts the problems of one read into those that encoding the rows again would fix, and losses. */
export class ReadProblems {
  /** The first place where something other than a torn tail could not be read. */
  loss: Problem | undefined
  readonly #byteFixes = new Map<ByteFixKind, ByteFix>()
  #halfRow: Problem | undefined

  /** The first of each kind. */
  get byteFixes(): ByteFix[] {
    return [...this.#byteFixes.values()]
  }

  note({ byteFix: kind, ...problem }: ReadProblem): Problem {
    const { line, byteOffset } = problem
    if (kind && !this.#byteFixes.has(kind))
      this.#byteFixes.set(kind, line ? { kind, line } : { kind, byteOffset })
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
