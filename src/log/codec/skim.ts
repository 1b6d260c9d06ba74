/** Finds the few rows that a list of sessions shows by searching a log's bytes, several times as fast as reading it. */
import { readFileSync } from 'node:fs'
import { type Piece, readContainer } from './container.ts'
import type { SessionHeader } from '../events.ts'
import { formatOf } from '../formats.ts'
import { decodeHeader } from './header.ts'
import { timeInLine } from './last-time.ts'
import { LIMITS } from '../limits.ts'
import { LogError } from '../problem.ts'
import { openSource } from './read.ts'
import { decodeRow, parseRow } from './rows.ts'
import { type TypedEvent, typed } from '../typed.ts'
import { decompressRun, release } from './zstd.ts'

const LINE_END = 0x0a
const QUOTE = 0x22
const ZERO = 0x30
const CLOSING_BRACE = 0x7d
const COLON = 0x3a
const MOST_BYTES_READ_WHOLE = 2 ** 20

// The ends of `"session/title"` and `"surfaceOp":`. A search is as fast as its first byte is rare, and these
// cannot occur within a string, where the quote would be escaped.
const TITLE = Buffer.from('/title"')
const SURFACE_OP = Buffer.from('Op":')
const ROW_START = Buffer.from('{"type":"')
const TURN_END = Buffer.from('{"type":"turn/end"')

export interface Skim {
  readonly header: SessionHeader
  /** Each title and each replacement, among others. */
  readonly events: readonly TypedEvent[]
  /** The time in the last line, if it has one. */
  readonly lastTime: number | undefined
}

/**
 * Gives a result only where a full reading would surely find the same events: each line begins and ends as DSH's do, no
 * seq is missing, and a turn ends after the last event that was found. For any other log it returns undefined, and the caller
 * must read it in full.
 */
export async function skimLog(file: string, fileBytes: number): Promise<Skim | undefined> {
  let header: SessionHeader | undefined
  const events: TypedEvent[] = []
  let rest: Buffer = Buffer.alloc(0)
  let lastSeq = -1
  let followsPackedRow = false
  let lastTurnEnd = -1
  let lastTime: number | undefined
  try {
    for await (const piece of piecesOf(file, fileBytes)) {
      if ('problem' in piece || rest.length > LIMITS.rowBytes) return undefined
      if (piece.kind !== 'text') continue
      const text = rest.length === 0 ? piece.bytes : Buffer.concat([rest, piece.bytes])
      const lines = text.subarray(0, text.lastIndexOf(LINE_END) + 1)
      rest = Buffer.from(text.subarray(lines.length))
      if (lines.length === 0) continue

      let start = header ? 0 : lines.indexOf(LINE_END) + 1
      header ??= decodeHeader(lines.toString('utf8', 0, start))
      for (const at of search(lines, start)) events.push(eventAt(lines, at, header))
      for (let end; start < lines.length; start = end + 1) {
        end = lines.indexOf(LINE_END, start)
        if (lines[end - 1] !== CLOSING_BRACE) return undefined
        const colon = seqColonAt(lines, start)
        const seq = colon && numberAfter(lines, colon)
        if (!colon || seq === undefined || (followsPackedRow ? seq <= lastSeq : seq !== lastSeq + 1))
          return undefined
        lastSeq = seq
        // A row of several stream chunks has the key "seq0", and does not say here how many seqs it takes.
        followsPackedRow = lines[colon - 2] === ZERO
      }
      const at = lines.lastIndexOf(TURN_END)
      const event = at === -1 ? undefined : eventAt(lines, at, header)
      if (event?.type === 'turn/end') lastTurnEnd = event.seq
      lastTime = timeInLine(lines.toString('utf8', lines.lastIndexOf(LINE_END, -2) + 1))
    }
  } catch (error) {
    if (error instanceof LogError) return undefined
    throw error
  }
  const isSettled = rest.length === 0 && events.every(({ seq }) => seq < lastTurnEnd)
  return header && isSettled ? { header, events: events.sort((a, b) => a.seq - b.seq), lastTime } : undefined
}

/** A place in each line that may hold a title, and then in each that may hold a replacement. */
function* search(lines: Buffer, start: number): Generator<number> {
  for (const needle of [TITLE, SURFACE_OP]) {
    for (let at = start; (at = lines.indexOf(needle, at)) !== -1;) {
      const isAppend = needle === SURFACE_OP && lines[at + needle.length] === QUOTE
      if (!isAppend) yield at
      at = isAppend ? at + needle.length : lines.indexOf(LINE_END, at)
    }
  }
}

function eventAt(lines: Buffer, at: number, header: SessionHeader): TypedEvent {
  const line = lines.toString('utf8', lines.lastIndexOf(LINE_END, at) + 1, lines.indexOf(LINE_END, at))
  return typed(decodeRow(parseRow(line), formatOf(header)))
}

/** In a line that begins `{"type":"…","seq":12`, the place of the colon before the number. */
function seqColonAt(lines: Buffer, start: number): number | undefined {
  let at = start
  while (at - start < ROW_START.length) if (lines[at] !== ROW_START[at++ - start]) return undefined
  while (lines[at] !== COLON && lines[at] !== LINE_END) at++
  return lines[at] === COLON ? at : undefined
}

function numberAfter(lines: Buffer, at: number): number | undefined {
  let number: number | undefined
  for (let digit; (digit = (lines[++at] as number) - ZERO) >= 0 && digit <= 9;)
    number = (number ?? 0) * 10 + digit
  return number
}

/** Most logs are small and sound. For those, a stream and a look at each frame cost as much as the decompression. */
async function* piecesOf(file: string, fileBytes: number): AsyncGenerator<Piece> {
  if (fileBytes > MOST_BYTES_READ_WHOLE) return yield* readContainer(openSource(file))
  const stored = readFileSync(file)
  const bytes = await decompressRun(stored)
  if (!bytes) return yield* readContainer([stored])
  yield { kind: 'text', bytes }
  release(bytes)
}
