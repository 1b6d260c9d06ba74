/** Finds a few rows of a log by searching its bytes. Nothing else is decoded or parsed, and nothing is judged. */
import { readFileSync } from 'node:fs'
import { type Piece, readContainer } from './container.ts'
import type { SessionEvent, SessionHeader } from '../events.ts'
import { formatOf } from '../formats.ts'
import { decodeHeader } from './header.ts'
import { LIMITS, overLimit } from '../limits.ts'
import { LogError, fail } from '../problem.ts'
import { openSource } from './read.ts'
import { decodeRow, parseRow } from './rows.ts'
import { decompressRun } from './zstd.ts'
import { Rule } from '../rules/ids.ts'

const LINE_END = 0x0a
const MOST_BYTES_READ_WHOLE = 2 ** 20

// The ends of `"session/title"` and `"surfaceOp":`. A search is as fast as its first byte is rare, and these
// cannot occur within a string, where the quote would be escaped.
const TITLE = Buffer.from('/title"')
const SURFACE_OP = Buffer.from('Op":')
const SPACE = 0x20
const QUOTE = 0x22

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
    skimmer ??= new Skimmer(decodeHeader(lines.toString('utf8', 0, lines.indexOf(LINE_END)).trim()))
    skimmer.take(lines)
  }
  return skimmer ?? fail(Rule.headerLine, 'the file has no header line')
}

class Skimmer implements Skim {
  readonly header: SessionHeader
  title: SessionEvent | undefined
  readonly replacements: SessionEvent[] = []
  /** Parsed only if a replacement follows. */
  #lastAppend: { readonly lines: Buffer; readonly at: number } | undefined

  constructor(header: SessionHeader) {
    this.header = header
  }

  take(lines: Buffer): void {
    for (let at = lines.indexOf(TITLE); at !== -1; at = lines.indexOf(TITLE, at + 1)) {
      const event = this.#eventAt(lines, at)
      if (event?.type === 'session/title') this.title = event
      at = lines.indexOf(LINE_END, at)
    }
    for (let at = lines.indexOf(SURFACE_OP); at !== -1; at = lines.indexOf(SURFACE_OP, at)) {
      for (at += SURFACE_OP.length; lines[at] === SPACE;) at++
      if (lines[at] === QUOTE) {
        this.#lastAppend = { lines, at }
      } else {
        this.#noteReplacement(this.#eventAt(lines, at))
        at = lines.indexOf(LINE_END, at)
      }
    }
  }

  #noteReplacement(event: SessionEvent | undefined): void {
    if (typeof event?.surfaceOp !== 'object') return
    const appended = this.#lastAppend && this.#eventAt(this.#lastAppend.lines, this.#lastAppend.at)
    if (appended?.surfaceOp === 'append') this.replacements.push(appended)
    this.replacements.push(event)
    this.#lastAppend = undefined
  }

  #eventAt(lines: Buffer, at: number): SessionEvent | undefined {
    const end = lines.indexOf(LINE_END, at)
    try {
      return decodeRow(
        parseRow(lines.toString('utf8', lines.lastIndexOf(LINE_END, end - 1) + 1, end)),
        formatOf(this.header),
      )
    } catch (error) {
      if (error instanceof LogError) return undefined
      throw error
    }
  }
}

/** The log's text in blocks that end with a line. As in DSH, a last line with no end does not count. */
async function* wholeLines(file: string, fileBytes: number): AsyncGenerator<Buffer> {
  let rest: Buffer = Buffer.alloc(0)
  for await (const piece of await piecesOf(file, fileBytes)) {
    if (piece.kind !== 'text') continue
    const text = rest.length === 0 ? piece.bytes : Buffer.concat([rest, piece.bytes])
    const end = text.lastIndexOf(LINE_END) + 1
    rest = text.subarray(end)
    if (rest.length > LIMITS.rowBytes) overLimit('the row', LIMITS.rowBytes, 'bytes')
    if (end > 0) yield text.subarray(0, end)
  }
}

/** Most logs are small and sound. For those, a stream and a look at each frame cost as much as the decompression. */
async function piecesOf(file: string, fileBytes: number): Promise<AsyncIterable<Piece> | Piece[]> {
  if (fileBytes > MOST_BYTES_READ_WHOLE) return readContainer(openSource(file))
  const stored = readFileSync(file)
  const bytes = await decompressRun(stored)
  return bytes ? [{ kind: 'text', bytes }] : readContainer([stored])
}
