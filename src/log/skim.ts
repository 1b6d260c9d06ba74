/** Finds a few rows of a log by searching its bytes. Nothing else is decoded or parsed, and nothing is judged. */
import { closeSync, openSync, readSync } from 'node:fs'
import { readContainer } from './container.ts'
import type { SessionEvent, SessionHeader } from './events.ts'
import { decodeHeader } from './header.ts'
import { LIMITS, overLimit } from './limits.ts'
import { LogError, fail } from './problem.ts'
import { decodeRow, parseRow } from './rows.ts'
import { formatOf } from './formats.ts'

const LINE_END = 0x0a
const READ_BYTES = 2 ** 20

// Inside a JSON string a quote is escaped, so these match whole values only.
const TITLE = Buffer.from('session/title"')
const REPLACE = Buffer.from('replace"')
const APPEND = Buffer.from('append"')

export interface Skim {
  readonly header: SessionHeader
  /** The newest `session/title`. */
  readonly title: SessionEvent | undefined
  /** Every replacement, each after the last message that was appended before it: that shows if it cuts to the end. */
  readonly replacements: readonly SessionEvent[]
}

/** Throws a `LogError` if the file has no header that we can read, or is past a limit. */
export async function skimLog(file: string, fileBytes: number): Promise<Skim> {
  let skimmer: Skimmer | undefined
  for await (const lines of wholeLines(file, fileBytes)) {
    const start = skimmer ? '' : lines.toString('utf8', 0, lines.indexOf(LINE_END)).trim()
    skimmer ??= new Skimmer(decodeHeader(start))
    skimmer.take(lines)
  }
  return skimmer ?? fail('F6', 'the file has no header line')
}

class Skimmer implements Skim {
  readonly header: SessionHeader
  title: SessionEvent | undefined
  readonly replacements: SessionEvent[] = []
  #lastAppend: SessionEvent | undefined

  constructor(header: SessionHeader) {
    this.header = header
  }

  take(lines: Buffer): void {
    this.title = this.#findLast(lines, TITLE, ({ type }) => type === 'session/title') ?? this.title
    let searched = 0
    for (
      let at = lines.indexOf(REPLACE);
      at !== -1;
      at = lines.indexOf(REPLACE, lines.indexOf(LINE_END, at))
    ) {
      const event = this.#eventAt(lines, at)
      if (typeof event?.surfaceOp !== 'object') continue
      this.#noteAppend(lines.subarray(searched, (searched = lines.indexOf(LINE_END, at) + 1)))
      this.replacements.push(...(this.#lastAppend ? [this.#lastAppend, event] : [event]))
      this.#lastAppend = undefined
    }
    this.#noteAppend(lines.subarray(searched))
  }

  #noteAppend(lines: Buffer): void {
    this.#lastAppend =
      this.#findLast(lines, APPEND, ({ surfaceOp }) => surfaceOp === 'append') ?? this.#lastAppend
  }

  #findLast(lines: Buffer, word: Buffer, fits: (event: SessionEvent) => boolean): SessionEvent | undefined {
    for (
      let at = lines.lastIndexOf(word);
      at !== -1;
      at = lines.lastIndexOf(word, Math.max(0, lines.lastIndexOf(LINE_END, at)))
    ) {
      const event = this.#eventAt(lines, at)
      if (event && fits(event)) return event
      if (at === 0) break
    }
    return undefined
  }

  #eventAt(lines: Buffer, at: number): SessionEvent | undefined {
    const line = lines.toString('utf8', lines.lastIndexOf(LINE_END, at) + 1, lines.indexOf(LINE_END, at))
    try {
      return decodeRow(parseRow(line), formatOf(this.header))
    } catch (error) {
      if (error instanceof LogError) return undefined
      throw error
    }
  }
}

/** The log's text in blocks that end with a line. As in DSH, a last line with no end does not count. */
async function* wholeLines(file: string, fileBytes: number): AsyncGenerator<Buffer> {
  let rest: Buffer = Buffer.alloc(0)
  for await (const piece of readContainer(chunksOf(file, fileBytes))) {
    if (piece.kind !== 'text') continue
    const text = rest.length === 0 ? piece.bytes : Buffer.concat([rest, piece.bytes])
    const end = text.lastIndexOf(LINE_END) + 1
    rest = text.subarray(end)
    if (rest.length > LIMITS.rowBytes) overLimit('the row', LIMITS.rowBytes, 'bytes')
    if (end > 0) yield text.subarray(0, end)
  }
}

/** Most logs are small, and for those a stream costs more than the search. */
function* chunksOf(file: string, fileBytes: number): Generator<Buffer> {
  const descriptor = openSync(file, 'r')
  try {
    for (let offset = 0; offset < fileBytes; offset += READ_BYTES) {
      const chunk = Buffer.allocUnsafe(Math.min(READ_BYTES, fileBytes - offset))
      yield chunk.subarray(0, readSync(descriptor, chunk))
    }
  } finally {
    closeSync(descriptor)
  }
}
