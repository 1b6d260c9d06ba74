/** The tool results with which DSH closes a call that a crash or a fork cut off before it started. */
import type { SessionEvent } from '../events.ts'
import { isCount, isText, items, members } from '../json.ts'

export const NOT_STARTED = { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' } as const
export const FORKED_ID_PREFIX = 'forked-tool-result-'
export const INTERRUPTED_ID_PREFIX = 'interrupted-tool-result-'

/** Part of the format: the loader compares it letter by letter. */
export const NOT_STARTED_TEXT =
  'The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.'

export function isNotStartedCloser(event: SessionEvent, callId: string): boolean {
  const { error, message } = members(event.data)
  const { name, code } = members(error)
  const { id, isError, content } = members(message)
  if (name !== NOT_STARTED.name || code !== NOT_STARTED.code) return false
  if (isError !== true || event.sourceEventSeqs || !isText(id)) return false
  if (id.startsWith(`${FORKED_ID_PREFIX}${callId}-`)) return true
  return (
    closerNumber(id, `${INTERRUPTED_ID_PREFIX}${callId}-`) !== undefined &&
    soleText(content) === NOT_STARTED_TEXT
  )
}

/** The plain decimal that follows `prefix` in a closer's id. */
export function closerNumber(id: string, prefix: string): number | undefined {
  const number = Number(id.slice(prefix.length))
  return isCount(number) && id === `${prefix}${number}` ? number : undefined
}

export function soleText(content: unknown): string | undefined {
  const blocks = items(content)
  const { type, text } = members(blocks[0])
  return blocks.length === 1 && type === 'text' && typeof text === 'string' ? text : undefined
}
