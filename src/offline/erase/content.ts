/** Taking a file through a walker of its rows. */
import { isUtf8 } from 'node:buffer'
import { readFile, stat } from 'node:fs/promises'
import { readContainer } from '../../log/codec/container.ts'
import { LineSplitter } from '../../log/codec/lines.ts'
import { openSource } from '../../log/codec/read.ts'
import { compressFrame } from '../../log/codec/zstd.ts'
import { overLimit } from '../../log/limits.ts'
import { LogError } from '../../log/problem.ts'
import { type Row, type RowWalker, encodeRow } from '../../repair/secrets/rows.ts'
import { openLog } from '../home/locate.ts'
import { isSystemError } from '../verify/verdict.ts'
import { type ErasePlace, isSqliteFile } from './places.ts'

/** A file that is no log is held in memory. */
const MOST_FILE_BYTES = 256 * 2 ** 20

/** Compressed bytes that could not be read. They may hold a secret, and a rewritten file does not have them. */
export type Gap = 'torn-tail' | 'damage'

export interface Walk {
  readonly gap?: Gap
  /** Why the file could not be searched in full. */
  readonly unread?: string
}

/** Rows that are done, and how the file stores them. */
interface Batch {
  readonly rows: readonly Row[]
  readonly encode: (text: string) => Buffer
}

interface Use {
  /** Rows that nobody wants are let go at once, which spares the garbage collector. */
  readonly keepsRows: boolean
  readonly onGap?: (gap: Gap) => void
}

/** Shows the walker every row, and stores nothing. */
export async function walk(place: ErasePlace, walker: RowWalker): Promise<Walk> {
  let gap: Gap | undefined
  try {
    for await (const _ of batchesOf(place, walker, { keepsRows: false, onGap: (found) => (gap ??= found) }));
  } catch (error) {
    if (!(error instanceof LogError || isSystemError(error))) throw error
    return { unread: error.message }
  }
  if (isSqliteFile(place.file))
    return { unread: 'DSH keeps sessions in this database, whose rows may be compressed' }
  return gap ? { gap, unread: 'part of it is damaged; run "dsh-recall repair" first' } : {}
}

/** The file's bytes, with the changes that the walker makes. */
export async function* rewritten(place: ErasePlace, walker: RowWalker): AsyncGenerator<Uint8Array> {
  for await (const { rows, encode } of batchesOf(place, walker, { keepsRows: true })) {
    const text = rows.map(encodeRow).join('')
    if (text) yield encode(text)
  }
}

function batchesOf(place: ErasePlace, walker: RowWalker, use: Use): AsyncGenerator<Batch> {
  return place.kind === 'log' || place.kind === 'copy' ? ofLog(place, walker, use) : ofFile(place, walker)
}

async function* ofLog(
  { file, within }: ErasePlace,
  walker: RowWalker,
  { keepsRows, onGap }: Use,
): AsyncGenerator<Batch> {
  const lines = new LineSplitter()
  let encode = (text: string): Buffer => Buffer.from(text)
  let isTorn = false
  let header: Row | undefined
  for await (const piece of readContainer(openSource(within ? await openLog(within) : file))) {
    const rows: Row[] = []
    const take = (line: string): void => {
      const done = walker.row(line, '\n')
      if (keepsRows) for (const row of done) rows.push(row)
    }
    if (piece.kind === 'encoding' && piece.encoding === 'zstd') encode = compressFrame
    if (piece.kind === 'text') lines.write(piece.bytes, take)
    if (piece.kind === 'damage' && lines.isMidLine) take(lines.takeRest())
    if ('problem' in piece && piece.problem.lost) onGap?.('damage')
    if (piece.kind === 'torn-frame') isTorn = true
    // DSH wants the header in a frame of its own.
    if (header === undefined && (header = rows.shift())) yield { rows: [header], encode }
    yield { rows, encode }
  }
  if (isTorn) onGap?.('torn-tail')
  const [waiting, unended] = [walker.finish(), [...walker.row(lines.takeRest()), ...walker.finish()]]
  // DSH drops the unfinished row of a torn frame, but refuses one in a whole frame.
  yield { rows: isTorn ? waiting : [...waiting, ...unended], encode }
}

async function* ofFile({ file, kind }: ErasePlace, walker: RowWalker): AsyncGenerator<Batch> {
  if ((await stat(file)).size > MOST_FILE_BYTES) overLimit('the file', MOST_FILE_BYTES, 'bytes')
  const bytes = await readFile(file)
  // Each of these gives the bytes back as they were. Windows PowerShell writes UTF-16, and marks it.
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe && bytes.length % 2 === 0
  const encoding = isUtf16 ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1'
  const text = bytes.toString(encoding)
  const rows = [...(kind === 'cache' ? walker.row(text) : walker.plain(text)), ...walker.finish()]
  yield { rows, encode: (changed) => Buffer.from(changed, encoding) }
}
