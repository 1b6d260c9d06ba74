/** A file's bytes with the secret masked. */
import { isUtf8 } from 'node:buffer'
import { readFile, stat } from 'node:fs/promises'
import { readContainer } from '../../log/codec/container.ts'
import { LineSplitter } from '../../log/codec/lines.ts'
import { openSource } from '../../log/codec/read.ts'
import { compressFrame } from '../../log/codec/zstd.ts'
import { overLimit } from '../../log/limits.ts'
import type { Eraser } from '../../repair/erase-rows.ts'
import { openLog } from '../home/locate.ts'
import type { ErasePlace } from './places.ts'

/** A file that is no log is held in memory. */
const MOST_FILE_BYTES = 256 * 2 ** 20

/** Reading `bytes` takes the file through the eraser. Afterwards, the rest says what could not be read. */
export class Content {
  /** Compressed bytes could not be read. They may hold the secret, and are not in `bytes`. */
  unread: 'none' | 'torn-tail' | 'damage' = 'none'
  readonly bytes: AsyncIterable<Uint8Array>

  /** Bytes that are only read, and never stored, need not be compressed again. */
  constructor(place: ErasePlace, eraser: Eraser, use: 'read' | 'store') {
    this.bytes =
      place.kind === 'log' || place.kind === 'copy' ? this.#ofLog(place, eraser, use) : ofFile(place, eraser)
  }

  async *#ofLog(
    { file, within }: ErasePlace,
    eraser: Eraser,
    use: 'read' | 'store',
  ): AsyncGenerator<Uint8Array> {
    const lines = new LineSplitter()
    let encode = (text: string): Buffer => Buffer.from(text)
    let isTorn = false
    let header: string | undefined
    for await (const piece of readContainer(openSource(within ? await openLog(within) : file))) {
      const rows: string[] = []
      if (piece.kind === 'encoding' && piece.encoding === 'zstd' && use === 'store') encode = compressFrame
      if (piece.kind === 'text') lines.write(piece.bytes, (line) => rows.push(eraser.row(`${line}\n`)))
      if (piece.kind === 'damage' && lines.isMidLine) rows.push(eraser.row(`${lines.takeRest()}\n`))
      if (piece.kind === 'torn-frame') isTorn = true
      if ('problem' in piece && piece.problem.lost) this.unread = 'damage'
      // DSH wants the header in a frame of its own.
      if (header === undefined && (header = rows.shift())) yield encode(header)
      if (rows.some(Boolean)) yield encode(rows.join(''))
    }
    if (isTorn && this.unread === 'none') this.unread = 'torn-tail'
    const [waiting, unended] = [eraser.finish(), eraser.row(lines.takeRest()) + eraser.finish()]
    // DSH drops the unfinished row of a torn frame, but refuses one in a whole frame.
    const rest = isTorn ? waiting : waiting + unended
    if (rest) yield encode(rest)
  }
}

async function* ofFile({ file, kind }: ErasePlace, eraser: Eraser): AsyncGenerator<Uint8Array> {
  if ((await stat(file)).size > MOST_FILE_BYTES) overLimit('the file', MOST_FILE_BYTES, 'bytes')
  const bytes = await readFile(file)
  // Latin-1 gives any bytes back as they were.
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1'
  const text = bytes.toString(encoding)
  yield Buffer.from((kind === 'cache' ? eraser.row(text) : eraser.plain(text)) + eraser.finish(), encoding)
}
