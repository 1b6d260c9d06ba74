import type { Encoding } from './container.ts'
import type { SessionEvent, SessionHeader } from '../events.ts'
import { formatOf } from '../formats.ts'
import { encodeHeader } from './header.ts'
import { SHORTEST_RUN } from './packed-rows.ts'
import { fail } from '../problem.ts'
import { Rule } from '../rules/ids.ts'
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

/**
 * A whole log file, framed so that DSH opens it. The load rules are not applied: `rebuild` does that. It throws if
 * the events of a v0 or v1 log were read without their stream chunks.
 */
export function encodeLog(
  header: SessionHeader,
  events: readonly SessionEvent[],
  encoding: Encoding,
): Buffer {
  if (formatOf(header).hasChunkEvents) needChunks(events)
  const parts = [encodeText(encodeHeader(header), encoding)]
  for (let start = 0; start < events.length; start += EVENTS_PER_FRAME) {
    parts.push(encodeBatch(header, events.slice(start, start + EVENTS_PER_FRAME), encoding))
  }
  return Buffer.concat(parts)
}

/**
 * Throws if the events were read without their packed stream chunks. That shows as a gap in the seqs next to a chunk or
 * a reply.
 */
function needChunks(events: readonly SessionEvent[]): void {
  events.forEach(({ type, seq }, index) => {
    const before = events[index - 1]
    if (
      before &&
      seq > before.seq + SHORTEST_RUN &&
      [type, before.type].some((each) => each.startsWith('assistant/'))
    )
      fail(Rule.seqOrder, `the stream chunks before seq ${seq} are missing; read the log with unpack: true`)
  })
}

function encodeText(text: string, encoding: Encoding): Buffer {
  return encoding === 'zstd' ? compressFrame(text) : Buffer.from(text)
}
