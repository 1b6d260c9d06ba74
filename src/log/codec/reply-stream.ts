/**
 * A stored reply ends with its `stream`: every delta, and then each block again. That is half of a log's bytes and more
 * of its parsing, and says nothing that the message does not. A pattern checks it far faster than a parser builds it.
 * The pattern admits only valid JSON that no load rule of v4 objects to; any other row is parsed whole.
 */
const STRING = String.raw`"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*)*"`
const INTEGER = String.raw`-?(?:0|[1-9]\d{0,14})`
const listOf = (item: string): string => String.raw`\[(?:${item}(?:,(?!\])|(?=\])))*\]`
const valueOf = (depth: number): string =>
  depth === 0
    ? `(?:${STRING}|${INTEGER}|true|false|null)`
    : String.raw`(?:${valueOf(0)}|${listOf(valueOf(depth - 1))}|\{(?:${STRING}:${valueOf(depth - 1)}(?:,(?!\})|(?=\})))*\})`

const BLOCK_TYPE = '"(?:text|reasoning|tool-call)"'
const CHUNK = [
  `"block-start","index":${INTEGER},"blockType":${BLOCK_TYPE}`,
  String.raw`"block-end","index":${INTEGER},"block":\{"type":${BLOCK_TYPE}(?:,"(?:text|id|name|arguments)":${STRING})*\}`,
  String.raw`"usage","usage":\{"inputTokens":${INTEGER},"outputTokens":${INTEGER}(?:,"\w+":${INTEGER})*\}`,
  `"finish"(?:,"(?:reason|replayState)":${valueOf(3)})*`,
].join('|')
const CALL = `(?:,"(?:id|name)":${STRING})*`
const deltas = (type: string, key: string): string =>
  `"${type}-chunks","time0":${INTEGER},"index":${INTEGER}${CALL},"dt":${listOf(INTEGER)}${CALL},"${key}":${listOf(STRING)}`
const RECORD = [
  String.raw`"chunk","time":${INTEGER},"chunk":\{"type":(?:${CHUNK})\}`,
  deltas('(?:text|reasoning)', 'texts'),
  deltas('tool-call', 'args'),
].join('|')

const START = '{"type":"assistant/message",'
const KEY = ',"stream":'
const END = '},"surfaceOp":"append"}'
const STREAM = new RegExp(
  `${listOf(String.raw`\{"type":(?:${RECORD})\}`)}${END.replaceAll('}', '\\}')}$`,
  'y',
)

/** The line with an empty stream, if it is a reply whose stream is sound. `latin1` is the same bytes as a string. */
export function withoutStream(latin1: string, bytes: Buffer, byteOffset: number): string | undefined {
  const key = latin1.startsWith(START) ? latin1.indexOf(KEY) : -1
  if (key === -1) return undefined
  STREAM.lastIndex = key + KEY.length
  return STREAM.test(latin1)
    ? `${bytes.toString('utf8', byteOffset, byteOffset + key)}${KEY}[]${END}`
    : undefined
}
