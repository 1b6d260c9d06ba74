import { createReadStream, readFileSync, statSync } from 'node:fs'
import type { ByteStream } from './byte-window.ts'
import { type Encoding, type Piece, readContainer } from './container.ts'
import type { SessionEvent, SessionHeader } from '../events.ts'
import { type ReadProblem, ReadProblems, type ByteFix, type ByteFixKind } from './read-problems.ts'
import { CHECKSUM_BYTES } from './frames.ts'
import { decodeHeader } from './header.ts'
import { checkSize, overLimit, parseJson } from '../limits.ts'
import { ROWS_THAT_SHOW_THE_FORMAT, isEventRow, standInHeader } from './lost-header.ts'
import { LineSplitter } from './lines.ts'
import { LogError, type Problem, fail, problemIn, toProblem } from '../problem.ts'
import { type EventListener, RowScanner, type ScanOptions } from './row-scanner.ts'
import { Rule } from '../rules/ids.ts'

/** A file's path, its bytes, or a stream of them. Plain and zstd are told apart by content. */
export type LogSource = string | Uint8Array | ByteStream

export interface ReadOptions extends Omit<ScanOptions, 'everyRow'> {
  /** The version in the file's name, where DSH would go by that name (F8). */
  readonly version?: number
}

export interface ReadResult {
  /**
   * The log's last `turn/end` cannot be decoded. The DSH that wrote the log refuses it for that, but DSH 0.2 drops that
   * row and the rest, and upgrades the log.
   */
  readonly isTornForUpgrade?: true
  /** A problem ended the read, so the file may hold more events than were handed on. */
  readonly isPartial?: true
  /** If the file's own is lost or damaged, a stand-in whose `id` is empty. The first problem then says so. */
  readonly header: SessionHeader
  readonly encoding: Encoding
  readonly eventCount: number
  /** Problems of layers F, A and D. If there is an error, the first problem is the one that DSH reports. */
  readonly problems: readonly Problem[]
  /**
   * Set if a crash left half a write at the end. Before appending, a writer must cut the file at `byteOffset`, and
   * write the events from `seq` on again.
   */
  readonly tornTail?: { readonly byteOffset: number; readonly seq: number }
}

const READ_BYTES = 2 ** 20

export async function* openSource(source: LogSource): AsyncGenerator<Uint8Array> {
  if (typeof source !== 'string') return yield* source instanceof Uint8Array ? [source] : source
  const { size } = statSync(source)
  checkSize(size)
  // Most logs are small, and setting up a stream would cost more than reading one. A pipe has no size.
  if (size > 0 && size <= READ_BYTES) yield readFileSync(source)
  else yield* createReadStream(source, { highWaterMark: READ_BYTES })
}

/**
 * Streams a log's events to the listener that `onHeader` returns. Throws a `LogError` only if the file is no
 * log that we can read or is past a limit; every other problem is in the result.
 */
export async function readLog(
  source: LogSource,
  onHeader: (header: SessionHeader) => EventListener,
  { unpack = true, ...options }: ReadOptions = {},
): Promise<ReadResult> {
  return new LogReader(onHeader, { ...options, unpack }).read(source)
}

/** Reads no further than it must to get the header, or its stand-in. Throws a `LogError` if the file is no log. */
export async function readHeader(source: LogSource): Promise<SessionHeader> {
  const reader = new LogReader(() => () => {}, {})
  for await (const piece of readContainer(openSource(source))) {
    reader.take(piece)
    if (reader.header) return reader.header
  }
  return reader.finish().header
}

/** Every row of a log, in the order of the file, whatever their seqs. Encoding them again makes the `byteFixes`. */
export interface EveryRow {
  readonly header: SessionHeader
  readonly encoding: Encoding
  readonly events: readonly SessionEvent[]
  readonly byteFixes: readonly ByteFix[]
}

/** What may be held in memory: `bytes` of plain text, and `events` with stream chunks included. */
export interface WholeLimits {
  readonly bytes: number
  readonly events: number
}

/**
 * For rewriting a log. Unlike salvage it loses nothing but a torn tail: it throws a `LogError` if any other part of
 * the file that may hold an event cannot be read.
 */
export async function readEveryRow(bytes: Buffer, limits: WholeLimits): Promise<EveryRow> {
  const events: SessionEvent[] = []
  const keep = (event: SessionEvent): void => {
    if (events.push(event) > limits.events) overLimit('for rewriting, the log', limits.events, 'events')
  }
  const reader = new LogReader(() => keep, { salvage: true, unpack: true, everyRow: true })
  const { header, encoding } = await reader.read(bytes, limits.bytes)
  const { byteFixes, loss } = reader.readProblems
  if (!loss) return { header, encoding, events, byteFixes }

  // After a crash, a file can end in zeros where data never reached the disk. They make a torn frame look complete but
  // damaged, so try again without them.
  const byteOffset = bytes.findLastIndex((byte) => byte !== 0) + 1
  if (loss.rule !== Rule.soundFrames || bytes.length - byteOffset < CHECKSUM_BYTES) throw LogError.from(loss)
  events.length = 0
  const written = await readEveryRow(bytes.subarray(0, byteOffset), limits)
  return { ...written, byteFixes: [...written.byteFixes, { kind: 'zeros', byteOffset }] }
}

/**
 * Checks the file itself: its frames, its header and its line ends. These are the rules of layer F in
 * docs/load-rules.md.
 */
class LogReader {
  /** The number of the line being read. */
  line = 1
  readonly readProblems = new ReadProblems()
  #encoding: Encoding = 'plain'
  #log: { readonly header: SessionHeader; readonly rows: RowScanner } | undefined
  #tornTail: ReadResult['tornTail']
  #tornFrame: ReadProblem | undefined
  /** Problems in front of the header, which DSH refuses and we read past. */
  readonly #preamble: ReadProblem[] = []
  /** Why the file's start could not be read. It is thrown unless rows follow. */
  #headerDamage: Problem | undefined
  /** With no header: the first rows, which wait until there are enough to show their format. */
  readonly #waiting: { text: string; line: number }[] = []
  readonly #lines = new LineSplitter()
  readonly #onHeader: (header: SessionHeader) => EventListener
  readonly #options: ReadOptions & ScanOptions

  constructor(onHeader: (header: SessionHeader) => EventListener, options: ReadOptions & ScanOptions) {
    this.#onHeader = onHeader
    this.#options = options
  }

  get header(): SessionHeader | undefined {
    return this.#log?.header
  }

  get isDone(): boolean {
    return this.#log?.rows.isDone ?? false
  }

  async read(source: LogSource, mostBytes = Infinity): Promise<ReadResult> {
    try {
      for await (const piece of readContainer(openSource(source))) {
        if (piece.kind === 'text' && this.#lines.byteOffset + piece.bytes.length > mostBytes)
          overLimit('for rewriting, the log', mostBytes, 'bytes')
        this.take(piece)
        if (this.isDone) break
      }
      return this.finish()
    } catch (error) {
      throw LogError.from(toProblem(error, { line: this.line }))
    }
  }

  take(piece: Piece): void {
    switch (piece.kind) {
      case 'encoding':
        this.#encoding = piece.encoding
        return
      case 'text':
        return this.#lines.write(piece.bytes, this.#onLine)
      case 'end-of-first-frame':
        if ((this.line === 2 && !this.#lines.isMidLine) || this.#waiting.length > 0) return
        return this.#refuse(
          error(
            Rule.headerLine,
            1,
            'the first zstd frame must hold the header line and nothing else',
            'framing',
          ),
        )
      case 'torn-frame':
        return this.#onTornFrame(piece.problem)
      case 'foreign-frame':
        return this.#refuse(piece.problem)
      case 'damage':
        this.#startWithoutHeader()
        if (!this.#log) return void (this.#headerDamage ??= piece.problem)
        return this.#refuse(
          this.#lines.takeRest() ? { ...piece.problem, lost: true, byteFix: undefined } : piece.problem,
        )
    }
  }

  finish(): ReadResult {
    this.#startWithoutHeader()
    if (!this.#log && this.#headerDamage) throw LogError.from(this.#headerDamage)
    if (!this.#tornFrame) this.#endWholeFrames()
    if (this.#lines.isMidLine && !this.isDone) this.#onUnendedLine()
    const { header, rows } =
      this.#log ?? fail(Rule.headerLine, this.line === 1 ? 'the file is empty' : 'the file is blank')
    const problems = rows.finish().concat(this.#tornFrame ? this.readProblems.note(this.#tornFrame) : [])
    const tornTail = this.#tornTail && { tornTail: this.#tornTail }
    return {
      header,
      encoding: this.#encoding,
      eventCount: rows.eventCount,
      problems,
      ...tornTail,
      ...(rows.isDone && { isPartial: true }),
      ...(rows.isTornForUpgrade && { isTornForUpgrade: true }),
    }
  }

  readonly #onLine = (text: string): void => {
    if (this.#log) {
      this.#log.rows.scan(text, this.line)
      if (!this.#log.rows.isSound) this.#markTornTail(this.#lines.byteOffset)
    } else if (this.#waiting.length > 0 || isEventRow(text)) {
      if (this.#waiting.push({ text, line: this.line }) === ROWS_THAT_SHOW_THE_FORMAT)
        this.#startWithoutHeader()
    } else if (this.#headerDamage) {
      throw LogError.from(this.#headerDamage)
    } else if (text.trim() !== '' && parseJson(text.trim()) === undefined) {
      this.#headerDamage = problemIn(() => decodeHeader(text.trim()), { line: this.line })
    } else {
      this.#readHeader(text)
    }
    this.line++
  }

  /** Does nothing unless rows are waiting for a header. */
  #startWithoutHeader(): void {
    if (this.#log || this.#waiting.length === 0) return
    const texts = this.#waiting.map(({ text }) => text)
    const rows = this.#start(standInHeader(texts, this.#options.version))
    const { rule = Rule.headerShape, message = 'the header is missing' } = this.#headerDamage ?? {}
    rows.refuse(error(rule, 1, message, 'header'))
    for (const { text, line } of this.#waiting) rows.scan(text, line)
  }

  #start(header: SessionHeader): RowScanner {
    const rows = new RowScanner(header, this.#options, this.#onHeader(header), this.readProblems)
    this.#log = { header, rows }
    return rows
  }

  #readHeader(text: string): void {
    if (text.startsWith('\uFEFF'))
      this.#refuse(error(Rule.headerShape, 1, 'the file begins with a byte order mark (BOM)', 'bom'))
    if (text.trim() === '')
      return this.#refuse(error(Rule.headerShape, 1, 'the first line is blank', 'blank-lines'))
    const header = decodeHeader(text.trim())
    this.#start(header)
    for (const problem of this.#preamble) this.#refuse(problem)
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

  #refuse(problem: ReadProblem): void {
    if (this.#log) this.#log.rows.refuse(problem)
    else if (!this.#preamble.some(({ byteFix }) => byteFix === problem.byteFix)) this.#preamble.push(problem)
  }

  #onTornFrame(problem: ReadProblem & { readonly byteOffset: number }): void {
    if (problem.byteOffset === 0) fail(Rule.headerLine, 'the file ends inside its first zstd frame')
    this.#endWholeFrames()
    this.#markTornTail(problem.byteOffset)
    this.#tornFrame = problem
  }

  #endWholeFrames(): void {
    if (this.#encoding === 'plain' || this.isDone) return
    this.#log?.rows.commit()
    if (this.#lines.isMidLine)
      this.#refuse(
        error(Rule.wholeTail, this.line, 'the last whole zstd frame ends inside a line', 'torn-tail'),
      )
  }

  #onUnendedLine(): void {
    const text = this.#lines.takeRest()
    if (!this.#log) {
      this.#refuse(error(Rule.headerLine, 1, 'the header has no line end', 'torn-tail'))
      return this.#readHeader(text)
    }
    this.#markTornTail(this.#lines.byteOffset)
    this.#log.rows.scanUnended(text, this.line, this.#tornFrame !== undefined)
  }

  #markTornTail(byteOffset: number): void {
    this.#tornTail ??= { byteOffset, seq: this.#log?.rows.eventCount ?? 0 }
  }
}

function error(rule: string, line: number, message: string, byteFix?: ByteFixKind): ReadProblem {
  return { rule, severity: 'error', line, message, byteFix }
}
