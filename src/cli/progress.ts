import type { Output } from './output.ts'

const CLEAR_LINE = '\r\u001B[K'
const BAR_WIDTH = 24
const MOST_DRAWINGS = 200

/** A bar on the last line of a terminal. Anywhere else it writes nothing. */
export class Progress {
  readonly #err: Output
  #shown = ''

  constructor(err: Output) {
    this.#err = err
  }

  readonly update = (done: number, total: number): void => {
    if (!this.#err.isTerminal || total < 2) return
    // Drawing for each of thousands of small logs would take longer than reading them.
    if (done < total && done % Math.ceil(total / MOST_DRAWINGS) !== 0) return
    const label = ` ${done}/${total}`
    const width = Math.max(0, Math.min(BAR_WIDTH, this.#err.width - label.length - 1))
    this.#shown = '█'.repeat(Math.floor((width * done) / total)).padEnd(width, '░') + label
    this.#draw(this.#shown)
  }

  /** Takes the bar away while something else is printed. */
  async above(print: () => Promise<void>): Promise<void> {
    if (this.#shown) this.#draw('')
    await print()
    if (this.#shown) this.#draw(this.#shown)
  }

  end(): void {
    if (this.#shown) this.#draw((this.#shown = ''))
  }

  #draw(line: string): void {
    // A bar that cannot be drawn is no reason to stop the work.
    this.#err.write(CLEAR_LINE + line).catch(() => {})
  }
}
