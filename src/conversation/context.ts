/** What fills the model's context now, as the parts that a person can drop. */
import type { Block, Message } from '../log/events.ts'
import { textOf, toolCallsOf, toolResultOf } from '../log/messages.ts'
import { isDropMark } from '../recall/format/drop-record.ts'
import { attachmentsOf, bodyOf, omissionsOf } from '../recall/format/dropped-content.ts'
import { estimateBlocks, estimateMessage } from '../recall/format/tokens.ts'
import { isLasting } from '../recall/plan/wanted.ts'
import type { History } from '../recall/tree/history.ts'
import { type SurfaceNode, derivesMessage } from '../surface-fold/surface.ts'

export interface ContextItem {
  readonly kind: 'turn' | 'output' | 'attachment'
  /** With `attachment`, what a drop takes. */
  readonly messageId: string
  readonly attachment?: number
  /** The seq of that message. */
  readonly seq: number
  /** The id of the prompt whose turn it is, or is part of. Null for what came before the first prompt. */
  readonly turn: string | null
  /** Its own tokens, without those of the other items within it. So the items and `rest` add up to the whole. */
  readonly tokens: number
  /** With the items within it. A drop frees this many, less the line that it leaves. */
  readonly tokensInAll: number
  /** The start of the prompt, or of the call's arguments; or the attachment's name. */
  readonly text: string
  /** For an output and its attachments. */
  readonly tool?: string
  /** For an attachment. */
  readonly block?: Block
}

export interface ModelContext {
  /** As DSH's meter estimates them, without the definitions of the tools. */
  readonly tokens: number
  /** Largest first. */
  readonly items: readonly ContextItem[]
  /** The tokens that no drop can take out. */
  readonly rest: { readonly system: number; readonly summary: number; readonly other: number }
}

type Draft = { -readonly [Key in keyof ContextItem]: ContextItem[Key] }

/** Enough to know an item by. A credential that begins in the part which is shown can still be found and masked. */
const TEXT_LENGTH = 2000

export function contextOf(history: History): ModelContext {
  const { visibility } = history
  const rest = { system: 0, summary: 0, other: 0 }
  const turns = new Map<number, Draft>()
  const parts: ContextItem[] = []
  let reply: Message | undefined
  let total = 0

  for (const node of history.fold.nodes.toArray().filter(derivesMessage)) {
    const tokens = estimateMessage(node.message)
    const seq = visibility.extentOf(node.seq).first
    const kind = restKindOf(history, node)
    const prompt = kind ? undefined : visibility.promptOver(seq)
    total += tokens
    if (node.type === 'assistant/message') reply = node.message
    // The mark of a recall or a cut stands in the place of a prompt that is gone, and must not show its text.
    if (!prompt || !visibility.stands(prompt.seq)) {
      rest[kind ?? 'other'] += tokens
      continue
    }
    const turn = turns.get(prompt.seq) ?? turnItem(history, prompt)
    const within =
      seq === prompt.seq || node.type === 'tool/result' ? partsOf(history, node, prompt.id, reply) : []
    turns.set(prompt.seq, turn)
    parts.push(...within)
    turn.tokensInAll += tokens
    turn.tokens += tokens - tokensOf(within)
  }
  const items = [...turns.values(), ...parts].sort((a, b) => b.tokens - a.tokens || a.seq - b.seq)
  return { tokens: total, items, rest }
}

function restKindOf(history: History, node: SurfaceNode): keyof ModelContext['rest'] | undefined {
  if (node.type === 'system/message' || node.type === 'developer/message') return 'system'
  if (history.visibility.isDigest(node.seq)) return 'summary'
  return isDropMark(node.message) || isLasting(history, node.message) ? 'other' : undefined
}

function turnItem(history: History, { seq, id }: { readonly seq: number; readonly id: string }): Draft {
  const text = textOf(history.contentOf(seq)).slice(0, TEXT_LENGTH)
  return { kind: 'turn', messageId: id, seq, turn: id, tokens: 0, tokensInAll: 0, text }
}

/** The attachments of a prompt, or a result's output with its attachments. */
function partsOf(
  history: History,
  node: SurfaceNode,
  turn: string,
  reply: Message | undefined,
): ContextItem[] {
  const { message } = node
  const seq = history.visibility.extentOf(node.seq).first
  const callId = toolResultOf(message)?.callId
  const call = reply && toolCallsOf(reply).find(({ id }) => id === callId)
  const place = {
    messageId: history.messageAt(seq)?.id ?? message.id,
    seq,
    turn,
    ...(call && { tool: call.name }),
  }
  const attachments = attachmentsOf(bodyOf(message)).map(({ block, index }): ContextItem => {
    const tokens = estimateBlocks([block])
    const text = block.attachment.name ?? ''
    return { kind: 'attachment', ...place, attachment: index, tokens, tokensInAll: tokens, text, block }
  })
  if (node.type !== 'tool/result' || omissionsOf(bodyOf(message)) === 'output') return attachments
  const tokensInAll = estimateMessage(message)
  const text = call?.arguments.slice(0, TEXT_LENGTH) ?? ''
  return [
    { kind: 'output', ...place, tokens: tokensInAll - tokensOf(attachments), tokensInAll, text },
    ...attachments,
  ]
}

function tokensOf(items: readonly ContextItem[]): number {
  return items.reduce((sum, { tokens }) => sum + tokens, 0)
}
