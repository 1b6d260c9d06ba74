import { closeSync, openSync, readSync } from 'node:fs'
import { readContainer } from './container.ts'
import { FRAME_MAGIC } from './frames.ts'
import { isCount, members } from '../json.ts'
import { parseJson } from '../limits.ts'
import { LineSplitter } from './lines.ts'

const FIRST_READ_BYTES = 4096
/** A crash can leave a torn line or some blank ones behind the last event. */
const LINES_TO_TRY = 4

/**
 * The time of a log's last event, or else of its header, read from the end of the file. The file's own time would be
 * that of the last repair or copy. Undefined if no row there has a time.
 */
export async function lastTimeIn(file: string, fileBytes: number): Promise<number | undefined> {
  for (let length = FIRST_READ_BYTES; ; length *= 8) {
    const start = Math.max(0, fileBytes - length)
    const tail = bytesAt(file, start, fileBytes - start)
    const time = await lastTimeOf(tail.subarray(Math.max(0, tail.indexOf(FRAME_MAGIC))))
    if (time !== undefined || start === 0) return time
  }
}

function bytesAt(file: string, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length)
  const descriptor = openSync(file, 'r')
  try {
    return bytes.subarray(0, readSync(descriptor, bytes, { position }))
  } finally {
    closeSync(descriptor)
  }
}

async function lastTimeOf(stored: Buffer): Promise<number | undefined> {
  const lines = new LineSplitter()
  const last: string[] = []
  const keep = (line: string): void => {
    if (last.push(line) > LINES_TO_TRY) last.shift()
  }
  for await (const piece of readContainer([stored])) if (piece.kind === 'text') lines.write(piece.bytes, keep)
  return last.map(timeInLine).findLast(isCount)
}

/** The time of an event, of a packed row's first chunk, or of a header. */
export function timeInLine(line: string): number | undefined {
  const { time, time0, createdAt } = members(parseJson(line))
  const found = time ?? time0 ?? createdAt
  return isCount(found) ? found : undefined
}
