import type { Writable } from 'node:stream'
import { styleText } from 'node:util'
import type { Masker } from '../offline/secrets/masker.ts'
import type { Style } from './style.ts'
import type { Column } from './table.ts'
import { oneLine, safe } from './text.ts'

export type OutputStream = Writable & { readonly isTTY?: boolean; readonly columns?: number }

const BATCH_LENGTH = 2 ** 14

/**
 * Standard output or standard error. Writes wait for the reader, so a slow one costs no memory. A reader that goes
 * away, as `head` does, only loses text: the command still does all its work, and its exit status is the true one.
 *
 * Credentials are masked in all that is written, except by `streamExact`. That cannot see through text that has been
 * cut or wrapped, so whoever does either masks first, with `masker`.
 */
export class Output {
  readonly isTerminal: boolean
  readonly masker: Masker
  /** The reader has gone. Work that does nothing but print may stop. */
  isClosed = false
  readonly #stream: OutputStream
  readonly #hasColour: boolean

  constructor(stream: OutputStream, env: NodeJS.ProcessEnv, masker: Masker) {
    this.masker = masker
    this.#stream = stream
    this.isTerminal = stream.isTTY === true && env.TERM !== 'dumb'
    this.#hasColour = this.isTerminal && !env.NO_COLOR
    // Each write reports its own failure.
    stream.on('error', () => {})
  }

  /** The terminal's width in columns. A pipe or a file has no limit. */
  get width(): number {
    return (this.#stream.isTTY && this.#stream.columns) || Infinity
  }

  /** One line of text that may come from a log, made safe, and coloured on a terminal. */
  paint(style: Style, text: string): string {
    return this.tint(style, oneLine(text))
  }

  /** Colours text that is safe already. */
  tint(style: Style, text: string): string {
    return this.#hasColour ? styleText(style, text, { validateStream: false }) : text
  }

  /** Whatever comes from a log must have been through `paint`, `oneLine` or `safe`. */
  print(lines: string | readonly string[]): Promise<void> {
    return this.write(
      [lines]
        .flat()
        .map((line) => `${line}\n`)
        .join(''),
    )
  }

  async printTable<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): Promise<void> {
    const { tableLines } = await import('./table.ts')
    const masked = columns.map((column) => ({
      ...column,
      text: (row: Row) => this.masker.text(column.text(row)),
    }))
    await this.#send([...tableLines(this, masked, this.masker.value(rows))].join(''))
  }

  printJson(value: unknown): Promise<void> {
    return this.printJsonLines([value])
  }

  printJsonLines(values: readonly unknown[]): Promise<void> {
    return this.streamExact(this.masker.value(values).map((value) => `${JSON.stringify(value)}\n`))
  }

  /**
   * Writes data that is never held as one string, and masks nothing: it is for programs, or it is masked already.
   * Only on a terminal are its control characters spelled out.
   */
  async streamExact(pieces: Iterable<string>): Promise<void> {
    let batch = ''
    const flush = (): Promise<void> => this.#send(this.#stream.isTTY ? safe(batch) : batch)
    for (const piece of pieces) {
      if ((batch += piece).length < BATCH_LENGTH) continue
      await flush()
      if (this.isClosed) return
      batch = ''
    }
    await flush()
  }

  write(text: string): Promise<void> {
    return this.#send(this.masker.text(text))
  }

  #send(text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.isClosed) return resolve()
      this.#stream.write(text, (error?: NodeJS.ErrnoException | null) => {
        this.isClosed ||= error?.code === 'EPIPE' || error?.code === 'ERR_STREAM_DESTROYED'
        if (error && !this.isClosed) reject(error)
        else resolve()
      })
    })
  }
}
