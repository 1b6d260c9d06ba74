/** A message as a reader wants it: the same in every format, and with nothing but what is shown. */
import type { Block, Message } from '../log/events.ts'
import { asNumber } from '../log/json.ts'
import { producerOf, toolResultOf } from '../log/messages.ts'

export type Part =
  | { readonly type: 'text' | 'reasoning'; readonly text: string }
  /** `arguments` is the model's raw JSON. */
  | { readonly type: 'tool-call'; readonly id: string; readonly name: string; readonly arguments: string }
  /** An image, a file, or a block that we do not know. A log holds no attachment's bytes. */
  | {
      readonly type: 'attachment'
      readonly kind: string
      readonly name: string
      readonly offloaded?: true
      readonly image?: Image
    }

export interface Image {
  /** The hash of its bytes, under which DSH stores it. */
  readonly id: string
  readonly mediaType: string
  readonly width?: number
  readonly height?: number
}

export interface Said {
  /** `context` is a user-role message that no person typed. */
  readonly role: 'user' | 'assistant' | 'tool' | 'context' | 'system'
  /** Who injected the context, which model replied, or which call a result answers. */
  readonly from?: string
  readonly isError?: true
  readonly parts: readonly Part[]
}

export function saidIn(message: Message): Said {
  const result = toolResultOf(message)
  const parts = (result ?? message).content.map(partOf)
  if (result) return { role: 'tool', from: result.callId, ...(result.isError && { isError: true }), parts }
  if (message.role === 'assistant') return { role: 'assistant', from: message.source.model ?? '', parts }
  if (message.role !== 'user') return { role: 'system', parts }
  return message.source.kind === 'user'
    ? { role: 'user', parts }
    : { role: 'context', from: producerOf(message), parts }
}

/** A part as plain text. */
export function describePart(part: Part): string {
  if (part.type === 'tool-call') return `${part.name} ${part.arguments}`
  return part.type === 'attachment' ? `[${describeAttachment(part)}]` : part.text
}

export function describeAttachment({ kind, name, offloaded }: Extract<Part, { type: 'attachment' }>): string {
  return `${kind}${name && `: ${name}`}${offloaded ? ', no longer sent' : ''}`
}

/** What a message says, leaving out the model's reasoning. */
export function gistOf({ parts }: Said): string {
  return parts
    .filter(({ type }) => type !== 'reasoning')
    .map(describePart)
    .join('\n')
}

function partOf(block: Block): Part {
  switch (block.type) {
    case 'text':
    case 'reasoning':
      return { type: block.type, text: block.text }
    case 'tool-call':
      return { type: block.type, id: block.id, name: block.name, arguments: block.arguments }
    case 'image':
    case 'file': {
      const { attachmentId: id = '', name, mediaType = '', width, height } = block.attachment
      const size = { width: asNumber(width) || undefined, height: asNumber(height) || undefined }
      return {
        type: 'attachment',
        kind: block.type,
        name: name || mediaType,
        ...(block.type === 'image' && { image: { id, mediaType, ...size } }),
        ...(block.offloaded === true && { offloaded: true }),
      }
    }
    case 'tool-addition':
    case 'tool-removal':
      return { type: 'attachment', kind: block.type, name: block.toolName }
    default:
      return { type: 'attachment', kind: block.type, name: '' }
  }
}
