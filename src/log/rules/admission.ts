/** Layer A: what format v4 demands of a single row, on reading and on writing. A problem here is never recovered. */
import { RETIRED_SUB_CALL_TYPES } from '../event-types.ts'
import { type JsonObject, isCount, isObject, isText, items, members } from '../json.ts'
import { fail, show } from '../problem.ts'
import { admitToolResult } from './admission-tool.ts'
import { anyList, by, having, is, listOf, need, oneOf, under } from './demands.ts'
import { Rule } from './ids.ts'
import { messageSlots, sourceOf } from './slots.ts'
import { id, imageAttachment, positive, string, text } from './values.ts'

/** System messages are the only ones whose blocks format v4 looks into. */
const SYSTEM_BLOCK = by(
  'type',
  {
    text: having({ text: string }),
    reasoning: having({ text: string }),
    'tool-call': having({ id, name: text, arguments: string }),
    image: having({ attachment: imageAttachment(having) }),
  },
  having({ type: text }),
)
const SYSTEM_MESSAGE = having({
  turn: positive,
  step: positive,
  message: having({ id, role: oneOf('system'), content: listOf(under(Rule.systemBlocks, SYSTEM_BLOCK)) }),
})
const DEVELOPER_PLACE = having({
  turn: positive,
  step: positive,
  message: having({ role: oneOf('developer') }),
})
const ownKind = is('a name other than "plugin"', (kind) => isText(kind) && kind !== 'plugin', 'unknown')
const DEVELOPER_MESSAGE = having({
  message: having({ id, content: anyList, source: having({ kind: ownKind }) }),
})

export function admitRow(row: JsonObject): void {
  const { type } = row
  const data = members(row.data)
  if (type === 'developer/message') return admitDeveloperMessage(row)

  for (const slot of messageSlots(type, row.data)) {
    const { role, content } = members(slot)
    if (role === 'developer') fail(Rule.developerRole, 'only a developer/message may have the role developer')
    if (sourceOf(slot).kind === 'plugin')
      fail(Rule.noBarePlugin, 'the bare source kind "plugin" is retired in format v4')
    admitBlocks(content)
  }
  switch (type) {
    case 'system/message':
      return need(Rule.systemMessage, SYSTEM_MESSAGE, row)
    case 'tool/result':
      return admitToolResult(row)
    case 'assistant/message':
    case 'assistant/attempt':
      return admitStream(data.stream)
    case 'request/header':
      return admitRequestHeader(data)
    case 'compaction/summary':
      admitBlocks(data.summary)
      return admitBlocks(data.rawOutput)
    case 'team/message/queued':
      return refuseWrappers(members(data.message).content)
    case 'tool/ptc-dispatch':
      return refuseWrappers(data.content)
    default:
      if (RETIRED_SUB_CALL_TYPES.includes(type as string) && row.ignorable !== true) {
        fail(Rule.noRetiredSubCall, `the event type ${show(type)} is retired in format v4`)
      }
  }
}

function admitBlocks(content: unknown): void {
  for (const block of items(content)) admitBlockType(members(block).type)
}

function admitStream(stream: unknown): void {
  for (const record of items(stream)) {
    const { type, chunk } = members(record)
    if (type !== 'chunk' || !isObject(chunk)) continue
    if (chunk.type === 'block-start') admitBlockType(chunk.blockType)
    if (chunk.type === 'block-end') admitBlockType(members(chunk.block).type)
  }
}

function admitBlockType(type: unknown): void {
  if (isToolChange(type)) fail(Rule.toolChangePlace, `a ${type} block belongs in a developer message`)
  refuseWrapper(type)
}

function refuseWrappers(content: unknown): void {
  for (const block of items(content)) refuseWrapper(members(block).type)
}

function refuseWrapper(type: unknown): void {
  if (type === 'tool-result') fail(Rule.noResultBlock, 'the tool-result block is retired in format v4')
}

function isToolChange(type: unknown): type is 'tool-addition' | 'tool-removal' {
  return type === 'tool-addition' || type === 'tool-removal'
}

function admitRequestHeader({ header }: JsonObject): void {
  if (!isObject(header)) fail(Rule.requestHeader, 'request/header needs a header object')
  if ('system' in header) fail(Rule.requestHeader, 'header.system is retired in format v4')
  for (const tool of items(header.tools)) {
    const { deferLoading = true } = members(tool)
    if (deferLoading !== true) fail(Rule.deferLoading, "a tool's deferLoading must be true or left out")
  }
}

function admitDeveloperMessage(row: JsonObject): void {
  need(Rule.developerPlace, DEVELOPER_PLACE, row)
  need(Rule.developerMessage, DEVELOPER_MESSAGE, row)
  const { message, headerSeq } = members(row.data)
  const content = items(members(message).content)
  refuseWrappers(content)

  const changes = content.map(members).filter(({ type }) => isToolChange(type))
  const additions = changes.filter(({ type }) => type === 'tool-addition')
  if (!changes.every(({ toolName }) => isText(toolName)))
    fail(Rule.toolChangeName, 'a tool change needs a toolName')
  if (additions.some((block) => 'tool' in block))
    fail(Rule.toolChangeName, 'a tool addition must not define its tool inline')
  if (additions.length > 0 ? !isCount(headerSeq) : headerSeq !== undefined) {
    fail(Rule.toolChangeHeader, 'a developer message has a headerSeq exactly when it adds a tool')
  }
}
