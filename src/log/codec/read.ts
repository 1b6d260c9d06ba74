import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import type { ByteStream } from './byte-window.ts'
import { type Encoding, type Piece, readContainer } from './container.ts'
import type { SessionHeader } from '../events.ts'
import { decodeHeader } from './header.ts'
import { checkExpansion, parseJson } from '../limits.ts'
import { LineSplitter } from './lines.ts'
import { LogError, type Problem, fail, toProblem } from '../problem.ts'
import { type EventListener, RowScanner, type ScanOptions } from './row-scanner.ts'
import { Rule } from '../rules/ids.ts'

/** A file's path, its bytes, or a stream of them. Plain and zstd are told apart by content. */
export type LogSource = string | Uint8Array | ByteStream

export interface ReadOptions extends ScanOptions {
  /** The version in the file's name, where DSH would go by that name (F8). */
  readonly version?: number
}

export interface ReadResult {
  readonly header: SessionHeader
  readonly encoding: Encoding
  readonly eventCount: number
  /** Faults of layers F, A and D. If there is an error, the first problem is the one that DSH reports. */
  readonly problems: readonly Problem[]
  /** A writer cuts the file at `byteOffset`, then writes the events from `seq` on again before its own. */
  readonly tornTail?: { readonly byteOffset: number; readonly seq: number }
}

const READ_BYTES = 2 ** 20

export async function* openSource(source: LogSource): AsyncGenerator<Uint8Array> {
  if (typeof source !== 'string') return yield* source instanceof Uint8Array ? [source] : source
  const { size } = await stat(source)
  checkExpansion(size, size)
  // Each read allocates this much, and most logs are small. A pipe has no size.
  yield* createReadStream(source, { highWaterMark: Math.min(size || Infinity, READ_BYTES) })
}

/**
 * Streams a log's events to the listener that `onHeader` returns. Throws a `LogError` only if the file has no
 * header that we can read or is past a limit; every other fault is in the result.
 */
export async function readLog(
  source: LogSource,
  onHeader: (header: SessionHeader) => EventListener,
  options: ReadOptions = {},
): Promise<ReadResult> {
  const reader = new LogReader(onHeader, options)
  try {
    for await (const piece of readContainer(openSource(source))) {
      reader.take(piece)
      if (reader.isDone) break
    }
    return reader.finish()
  } catch (error) {
    throw LogError.from(toProblem(error, { line: reader.line }))
  }
}

/** Reads no further than it must to get the header. Throws a `LogError` if there is none that we can read. */
export async function readHeader(source: LogSource): Promise<SessionHeader> {
  const reader = new LogReader(() => () => {}, {})
  for await (const piece of readContainer(openSource(source))) {
    reader.take(piece)
    if (reader.header) return reader.header
  }
  return reader.finish().header
}

/** Layer F: what the container and the line ends say about a log. */
class LogReader {
  /** The number of the line being read. */
  line = 1
  #encoding: Encoding = 'plain'
  #log: { readonly header: SessionHeader; readonly rows: RowScanner } | undefined
  #tornTail: ReadResult['tornTail']
  #tornFrame: Problem | undefined
  /** Faults in front of the header, which DSH refuses and we read past. */
  #preamble: Problem | undefined
  readonly #lines = new LineSplitter()
  readonly #onHeader: (header: SessionHeader) => EventListener
  readonly #options: ReadOptions

  constructor(onHeader: (header: SessionHeader) => EventListener, options: ReadOptions) {
    this.#onHeader = onHeader
    this.#options = options
  }

  get header(): SessionHeader | undefined {
    return this.#log?.header
  }

  get isDone(): boolean {
    return this.#log?.rows.isDone ?? false
  }

  take(piece: Piece): void {
    switch (piece.kind) {
      case 'encoding':
        this.#encoding = piece.encoding
        return
      case 'text':
        return this.#lines.write(piece.bytes, this.#onLine)
      case 'end-of-first-frame':
        if (this.line === 2 && !this.#lines.isMidLine) return
        return this.#refuse(
          error(Rule.headerLine, 1, 'the first zstd frame must hold the header line and nothing else'),
        )
      case 'torn-frame':
        return this.#onTornFrame(piece.problem)
      case 'damage':
        if (!this.#log) throw LogError.from(piece.problem)
        this.#lines.takeRest()
        return this.#refuse(piece.problem)
    }
  }

  finish(): ReadResult {
    if (!this.#tornFrame) this.#endWholeFrames()
    if (this.#lines.isMidLine && !this.isDone) this.#onUnendedLine()
    const { header, rows } =
      this.#log ?? fail(Rule.headerLine, this.line === 1 ? 'the file is empty' : 'the file is blank')
    const problems = rows.finish().concat(this.#tornFrame ?? [])
    const tornTail = this.#tornTail && { tornTail: this.#tornTail }
    return { header, encoding: this.#encoding, eventCount: rows.eventCount, problems, ...tornTail }
  }

  readonly #onLine = (text: string): void => {
    if (this.#log) {
      this.#log.rows.scan(text, this.line)
      if (!this.#log.rows.isSound) this.#markTornTail(this.#lines.byteOffset)
    } else {
      this.#readHeader(text)
    }
    this.line++
  }

  #readHeader(text: string): void {
    if (text.startsWith('\uFEFF'))
      this.#refuse(error(Rule.headerShape, 1, 'the file begins with a byte order mark (BOM)'))
    if (text.trim() === '') return this.#refuse(error(Rule.headerShape, 1, 'the first line is blank'))
    const header = decodeHeader(text.trim())
    this.#log = { header, rows: new RowScanner(header, this.#options, this.#onHeader(header)) }

    if (this.#preamble) this.#refuse(this.#preamble)
    const { version = header.version } = this.#options
    if (version !== header.version) {
      this.#refuse(
        error(
          Rule.namedVersion,
          1,
          `the file is named as format v${version}, but its header says v${header.version}`,
        ),
      )
    }
  }

  #refuse(problem: Problem): void {
    if (this.#log) this.#log.rows.refuse(problem)
    else this.#preamble ??= problem
  }

  #onTornFrame(problem: Problem & { readonly byteOffset: number }): void {
    if (problem.byteOffset === 0) fail(Rule.headerLine, 'the file ends inside its first zstd frame')
    this.#endWholeFrames()
    this.#markTornTail(problem.byteOffset)
    this.#tornFrame = problem
  }

  #endWholeFrames(): void {
    if (this.#encoding === 'plain' || this.isDone) return
    this.#log?.rows.commit()
    if (this.#lines.isMidLine)
      this.#refuse(error(Rule.wholeTail, this.line, 'the last whole zstd frame ends inside a line'))
  }

  #onUnendedLine(): void {
    const text = this.#lines.takeRest()
    if (!this.#log) {
      this.#refuse(error(Rule.headerLine, 1, 'the header has no line end'))
      return this.#readHeader(text)
    }
    const { rows } = this.#log
    this.#markTornTail(this.#lines.byteOffset)
    // DSH never parses this line, so it cannot show that an earlier fault had been committed.
    const isWhole = parseJson(text) !== undefined
    if (isWhole && this.#options.salvage) rows.scan(text, this.line)
    const problem = error(
      Rule.wholeTail,
      this.line,
      isWhole ? 'the last line has no line end' : 'the last line is cut off',
    )
    if (!this.#tornFrame) rows.doubt(isWhole ? problem : { ...problem, lost: true })
  }

  #markTornTail(byteOffset: number): void {
    this.#tornTail ??= { byteOffset, seq: this.#log?.rows.eventCount ?? 0 }
  }
}

function error(rule: string, line: number, message: string): Problem {
  return { rule, severity: 'error', line, message }
}
