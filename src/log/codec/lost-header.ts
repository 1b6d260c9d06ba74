/** A log whose header is lost or damaged can still be read, because its rows show which format they are in. */
import type { SessionHeader } from '../events.ts'
import { NEWEST_VERSION } from '../formats.ts'
import { type JsonObject, asString, isCount, isInteger, members } from '../json.ts'
import { parseJson } from '../limits.ts'

/** How many rows to look at. The first reply, which settles the format, comes long before this. */
export const ROWS_THAT_SHOW_THE_FORMAT = 200

export function isEventRow(line: string): boolean {
  const { type, seq, time, data } = members(parseJson(line))
  return typeof type === 'string' && isCount(seq) && isInteger(time) && data !== undefined
}

/** A header under which these first rows can be read. Its id is empty. `version` is that of the file's name. */
export function standInHeader(lines: readonly string[], version: number | undefined): SessionHeader {
  const rows = lines.map((line) => members(parseJson(line)))
  const time = rows[0]?.time
  return {
    version: version ?? Math.min(...rows.map(newestVersionOf)),
    id: '',
    createdAt: isCount(time) ? time : 0,
    delegationDepth: 0,
  }
}

/** The newest format that can hold this row, among those that a released DSH writes. */
function newestVersionOf({ type, data }: JsonObject): number {
  if (type === 'assistant/chunk' || asString(type).endsWith('-chunks')) return 0
  if (type === 'assistant/message' && members(data).stream === undefined) return 0
  const { role, source } = members(members(data).message ?? data)
  const isBeforeV4 = members(source).kind === 'plugin' || (type === 'tool/result' && role === 'user')
  return isBeforeV4 ? 3 : NEWEST_VERSION
}
