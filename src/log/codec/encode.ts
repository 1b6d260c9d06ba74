import type { Encoding } from './container.ts'
import type { SessionEvent, SessionHeader } from '../events.ts'
import { formatOf } from '../formats.ts'
import { encodeHeader } from './header.ts'
import { encodeRows } from './rows.ts'
import { compressFrame } from './zstd.ts'

const EVENTS_PER_FRAME = 500

/** The bytes that one append adds to a log file: whole lines, in zstd as one frame. Nothing is checked. */
export function encodeBatch(
  header: SessionHeader,
  events: readonly SessionEvent[],
  encoding: Encoding,
): Buffer {
  return encodeText(encodeRows(events, formatOf(header)).join(''), encoding)
}

/** A whole log file, framed so that DSH opens it. Nothing is checked. */
export function encodeLog(
  header: SessionHeader,
  events: readonly SessionEvent[],
  encoding: Encoding,
): Buffer {
  const parts = [encodeText(encodeHeader(header), encoding)]
  for (let start = 0; start < events.length; start += EVENTS_PER_FRAME) {
    parts.push(encodeBatch(header, events.slice(start, start + EVENTS_PER_FRAME), encoding))
  }
  return Buffer.concat(parts)
}

function encodeText(text: string, encoding: Encoding): Buffer {
  return encoding === 'zstd' ? compressFrame(text) : Buffer.from(text)
}
