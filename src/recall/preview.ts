import type { Block } from '../log/events.ts'
import { isText, members } from '../log/json.ts'
import { blocksOf, isHumanMessage, messageOf } from '../log/messages.ts'
import { type SizeOptions, decide } from './decide.ts'
import type { History } from './history.ts'
import type { Outcome, Request } from './request.ts'
import { sideEffectsOf } from './side-effects.ts'
import { within } from './spans.ts'
import { estimateCarry } from './tokens.ts'

/** What a recall or an undo would do, for the person who has to confirm it. */
export interface Preview {
  readonly action: 'recall' | 'undo'
  /** The seq of the target: a message for a recall, a tombstone for an undo. */
  readonly boundary: number
  /** The id of the newest visible human message. Send it back as `expectLast`. */
  readonly last: string | null
  /** How many human messages leave the conversation. */
  readonly removedTurns: number
  /** How many human messages come back. */
  readonly restoredTurns: number
  /** The recalled human message as it was typed; for an undo, the one that comes back. */
  readonly prompt: readonly Block[] | null
  /** Earlier messages that the model will get as a quoted transcript. */
  readonly carry: { readonly messages: number; readonly tokens: number } | null
  /** What the removed turns did, and no recall takes back. */
  readonly stays: {
    readonly files: readonly string[]
    readonly commands: readonly string[]
    readonly planMode: boolean
    readonly goal: string | null
  }
}

/** It refuses what `planRecall` would, except that a turn may be open: the caller can offer to stop it. */
export function previewRecall(
  history: History,
  request: Request,
  options: SizeOptions = {},
): Outcome<Preview> {
  const decided = decide(history, request, options)
  if (!decided.ok) return decided
  const { action, target, carried, content } = decided.value
  const { leaving, removed, restored } = history.visibility.effect(target)
  const preview: Preview = {
    action,
    boundary: target,
    last: history.visibility.lastPrompt?.id ?? null,
    removedTurns: removed.length,
    restoredTurns: restored.length,
    prompt: promptAt(history, action === 'recall' ? target : restored[0]?.seq),
    carry: carried.length > 0 ? { messages: carried.length, tokens: estimateCarry(content) } : null,
    stays: {
      ...sideEffectsOf(within(history.events, leaving)),
      planMode: members(history.latest('plan/mode')?.data).active === true,
      goal: goalInForce(history),
    },
  }
  return { ok: true, value: preview }
}

function promptAt(history: History, seq: number | undefined): Block[] | null {
  const event = seq === undefined ? undefined : history.eventAt(seq)
  const message = event && isHumanMessage(event) ? messageOf(event) : undefined
  return message ? blocksOf(history.queuedCopy(message.id) ?? message.content) : null
}

function goalInForce(history: History): string | null {
  const { objective, phase } = members(members(history.latest('goal/change')?.data).goal)
  return isText(objective) && phase !== 'complete' ? objective : null
}
