import type { Block } from '../log/events.ts'
import { isCount, members } from '../log/json.ts'
import { toolCallsOf, toolResultOf } from '../log/messages.ts'
import type { History } from './history.ts'
import type { Cut } from './lineage.ts'
import { type Outcome, type Request, reject } from './request.ts'
import { findTarget } from './target.ts'
import { estimateCarry, estimateNodes, estimateRequestHeader } from './tokens.ts'
import { type Action, markerLine } from './tombstone.ts'
import { quoteTranscript } from './transcript.ts'

/** The share of the context window at which DSH compacts, unless it is configured otherwise. */
const COMPACTION_THRESHOLD = 0.8

export interface SizeOptions {
  /** The most tokens that a carry may bring the history to. The default is DSH's threshold for the latest model. */
  readonly tokenLimit?: number
  /** The size of the next request as the host's meter has it, which may know better than an estimate. */
  readonly measuredTokens?: number
}

export interface Decision extends Cut {
  readonly action: Action
  readonly target: number
  /** What the model will see of the tombstone. */
  readonly content: readonly Block[]
}

/** The one operation: make the model's history what it was just before the target. Preview and plan share it. */
export function decide(history: History, request: Request, options: SizeOptions): Outcome<Decision> {
  if (!history.format.writable) {
    const { version } = history.format
    return reject(
      'unsupported-format',
      `Only formats v0 and v4 are written, and this is v${version}. Open the session in DSH 0.2, which upgrades it.`,
    )
  }
  const found = findTarget(history, request)
  if (!found.ok) return found
  const target = found.value
  const cut = history.lineage.cut(history.surface.nodes, target)
  if (splitsToolCall(cut)) return reject('splits-tool-call', 'That would part a tool call from its result.')

  const decision = { ...cut, action: request.undo ? 'undo' : 'recall', target } as const
  if (cut.carried.length === 0)
    return { ok: true, value: { ...decision, content: markerLine(ranToolsSince(history, target)) } }
  const content = quoteTranscript(cut.carried)
  return checkSize(history, cut, content, options) ?? { ok: true, value: { ...decision, content } }
}

/** DSH pairs calls and results on the log, but a provider pairs them in what it is sent. */
function splitsToolCall({ kept, shadowed }: Cut): boolean {
  const lastReply = kept.findLastIndex(({ type }) => type === 'assistant/message')
  const [reply, ...after] = lastReply === -1 ? [] : kept.slice(lastReply)
  const waiting = new Set(reply && toolCallsOf(reply.message).map(({ id }) => id))
  for (const { message } of after) waiting.delete(toolResultOf(message)?.callId ?? '')
  return shadowed.some(({ message }) => waiting.has(toolResultOf(message)?.callId ?? ''))
}

/** Taking back an undo removes again what the first recall did, so tools count from that recall's target. */
function ranToolsSince(history: History, target: number): boolean {
  const { replacements } = history.visibility
  let since = target
  for (let tombstone = replacements.get(since); tombstone; tombstone = replacements.get(since))
    since = tombstone.target
  return (history.latest('tool/call')?.seq ?? -1) > since
}

function checkSize(
  history: History,
  cut: Cut,
  content: readonly Block[],
  options: SizeOptions,
): Outcome<never> | undefined {
  const limit = options.tokenLimit ?? defaultLimit(history)
  const carry = estimateCarry(content)
  const estimated = estimateRequestHeader(history.latest('request/header')?.data) + estimateNodes(cut.kept)
  const measured = (options.measuredTokens ?? 0) - estimateNodes(cut.shadowed)
  const tokens = Math.max(estimated, measured) + carry
  if (tokens < limit) return undefined
  const message = `The earlier messages would bring the history to about ${tokens} tokens, and DSH compacts at ${limit}.`
  return reject('too-large', message, { tokens, limit })
}

/** Where the log names no context window, DSH has no threshold either. */
function defaultLimit(history: History): number {
  const { contextWindow } = members(history.latest('request/context')?.data)
  return isCount(contextWindow) ? Math.floor(contextWindow * COMPACTION_THRESHOLD) : Infinity
}
