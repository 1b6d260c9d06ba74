/** Why a session that opens fails on every turn, and the smallest change that would let it go on. */
import { type ModelContext, type ContextItem, contextOf } from '../../conversation/context.ts'
import type { Cause, Diagnosis } from '../../conversation/diagnosis.ts'
import { textOf } from '../../log/messages.ts'
import { decide } from '../../recall/plan/decide.ts'
import type { History } from '../../recall/tree/history.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { isBlankPrompt } from '../harms/blank-prompt.ts'
import { hasNamelessCall } from '../harms/call-names.ts'
import { hasEmptyReasoning } from '../harms/empty-reasoning.ts'
import { hasLoneSurrogate } from '../harms/surrogate.ts'
import { type Failure, clueIn, latestFailure } from './failure.ts'
import {
  type SentImage,
  hasUnreadableArguments,
  largestParts,
  partsHolding,
  refusedImages,
  sentImages,
} from './suspects.ts'

interface Finding {
  readonly cause: Cause
  readonly suspects?: readonly ContextItem[]
}

const MALFORMED = [isBlankPrompt, hasLoneSurrogate, hasEmptyReasoning, hasNamelessCall]

/** The images that have to be in DSH's store for a turn to succeed. */
export function neededImages(history: History): SentImage['block']['attachment'][] {
  return sentImages(contextOf(history)).map(({ block }) => block.attachment)
}

/**
 * Undefined if nothing shows that the next turn would fail. `lostImages` has the ids of those `neededImages` that are
 * gone from the store or damaged.
 */
export function diagnose(history: History, lostImages: ReadonlySet<unknown>): Diagnosis | undefined {
  const context = contextOf(history)
  const failure = latestFailure(history)
  const lost = sentImages(context).filter(({ block }) => lostImages.has(block.attachment.attachmentId))
  const finding =
    among('lost-image', lost) ?? (failure ? explain(history, context, failure) : malformed(history, context))
  if (!finding) return undefined
  const { cause, suspects = [] } = finding
  const cure = cureFor(history, cause, suspects)
  const retry = cure === 'drop' ? promptToRetry(history, suspects) : undefined
  return {
    cause,
    failedTurns: failure?.turns ?? 0,
    suspects,
    ...(cure && { cure }),
    ...(retry !== undefined && { retry }),
  }
}

function among(cause: Cause, suspects: readonly ContextItem[]): Finding | undefined {
  return suspects.length > 0 ? { cause, suspects } : undefined
}

function explain(history: History, context: ModelContext, failure: Failure): Finding {
  const clue = clueIn(failure)
  const badCalls = (): Finding | undefined =>
    among('bad-call', partsHolding(history, context, hasUnreadableArguments))
  switch (clue) {
    case 'key':
    case 'quota':
    case 'model':
    case 'lost-folder':
    case 'provider':
      return { cause: clue }
    case 'too-long':
      return { cause: clue, suspects: largestParts(context, failure) }
    case 'policy':
      return newest(history, context, failure)
    default: {
      // DSH 0.2 sends `{}` in the place of such arguments, whereas older DSH sends them as they are.
      const sendsRawArguments = history.format.wrapsToolResults
      return (
        (clue === 'image' ? among('refused-image', refusedImages(context, failure)) : undefined) ??
        (clue === 'arguments' || sendsRawArguments ? badCalls() : undefined) ??
        malformed(history, context) ??
        newest(history, context, failure)
      )
    }
  }
}

function malformed(history: History, context: ModelContext): Finding | undefined {
  const isMalformed = (node: SurfaceNode): boolean => MALFORMED.some((test) => test(node))
  return among('malformed-message', partsHolding(history, context, isMalformed))
}

/** With no better clue, the cause is what the failing request added to the last one that the provider took. */
function newest(history: History, context: ModelContext, { replySeq, firstPromptSeq }: Failure): Finding {
  const lastModel = history.messageAt(replySeq)?.source.model
  const model = history.latest('request/header')?.data.header.config.model
  if (lastModel !== undefined && model !== undefined && model !== lastModel) return { cause: 'model' }

  const added = context.items.filter(({ seq }) => seq > replySeq).sort((a, b) => a.seq - b.seq)
  const prompt = added.find(({ kind }) => kind === 'turn')
  const textAt = (seq = -1): string => textOf(history.contentOf(seq))
  // If the prompt that failed first has been taken back, and another fails just the same, no prompt is to blame.
  const isSamePrompt = prompt && textAt(prompt.seq) === textAt(firstPromptSeq)
  const isLastReply = ({ seq }: SurfaceNode): boolean => history.visibility.originalOf(seq) === replySeq
  return (
    among(
      'new-output',
      added.filter(({ kind }) => kind === 'output'),
    ) ??
    among('new-prompt', isSamePrompt ? [prompt] : []) ??
    among('refused-image', sentImages(context)) ??
    among('last-reply', partsHolding(history, context, isLastReply)) ?? { cause: 'unknown' }
  )
}

/** Only a change that the plan accepts is advised. The turns after a refused prompt all failed, so a recall loses no reply. */
function cureFor(history: History, cause: Cause, suspects: readonly ContextItem[]): Diagnosis['cure'] {
  const [first] = suspects
  if (!first || history.header.origin === 'subagent') return undefined
  if (cause === 'new-prompt') return decide(history, { boundary: first.seq }, true).ok ? 'recall' : undefined
  const drop = suspects.map(({ seq, attachment }) => ({ seq, attachment }))
  return decide(history, { drop }, true).ok ? 'drop' : undefined
}

/** The newest prompt, unless it is itself dropped or has replies, which sending it again would take back. */
function promptToRetry(history: History, suspects: readonly ContextItem[]): string | undefined {
  const { visibility } = history
  const prompt = visibility.lastPrompt
  if (!prompt || history.messageAt(prompt.seq)?.source.kind !== 'user') return undefined
  if (suspects.some(({ kind, seq }) => kind === 'turn' && seq === prompt.seq)) return undefined
  const isAnswered = history
    .eventsIn(visibility.spansOf(prompt.seq))
    .some(({ type }) => type === 'assistant/message')
  return isAnswered ? undefined : prompt.id
}
