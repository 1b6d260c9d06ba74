import { type JsonObject, isCount, isList, isPositive, isText, members } from '../json.ts'
import { fail, show } from '../problem.ts'
import { Rule } from './ids.ts'

const IMAGE_TYPES = new Set<unknown>(['image/png', 'image/jpeg', 'image/webp', 'image/gif'])

/** A12 and A13: system messages are the only ones whose blocks format v4 looks into. */
export function admitSystemMessage({ turn, step, message }: JsonObject): void {
  const { id, role, content } = members(message)
  if (!isPositive(turn) || !isPositive(step))
    fail(Rule.systemMessage, 'system/message needs a turn and a step from 1')
  if (!isText(id) || role !== 'system' || !isList(content)) {
    fail(Rule.systemMessage, 'a system message needs an id, the role system and a list of blocks')
  }
  for (const block of content) {
    if (!isWellFormed(members(block)))
      fail(Rule.systemBlocks, `a system message holds the malformed block ${show(block)}`)
  }
}

function isWellFormed(block: JsonObject): boolean {
  switch (block.type) {
    case 'text':
    case 'reasoning':
      return typeof block.text === 'string'
    case 'tool-call':
      return isText(block.id) && isText(block.name) && typeof block.arguments === 'string'
    case 'image':
      return isImage(members(block.attachment))
    default:
      return isText(block.type)
  }
}

function isImage(attachment: JsonObject): boolean {
  const { attachmentId, mediaType, bytes, name = '', originalDimensions = attachment } = attachment
  return (
    isText(attachmentId) &&
    IMAGE_TYPES.has(mediaType) &&
    isCount(bytes) &&
    typeof name === 'string' &&
    hasSize(attachment) &&
    hasSize(members(originalDimensions))
  )
}

function hasSize({ width, height }: JsonObject): boolean {
  return isPositive(width) && isPositive(height)
}
