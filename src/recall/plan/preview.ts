import type { Block } from '../../log/events.ts'
import { type Tail, decide } from './decide.ts'
import type { History } from '../tree/history.ts'
import { isPrompt, type PromptSource, promptSourceOf } from '../tree/prompts.ts'
import { type Outcome, type Request, isDropRequest } from './request.ts'
import { sideEffectsOf } from './side-effects.ts'
import type { Effect } from '../tree/visibility.ts'
import { lastOf } from './target.ts'

/** What a request would do, for the person who has to confirm it. */
export interface Preview {
  readonly action: 'recall' | 'undo' | 'switch' | 'drop' | 'put-back'
  /** The seq of the target: a tombstone for an undo or a switch, and otherwise a message. */
  readonly boundary: number
  /** How the conversation ends now. Send it back as `expectLast`. */
  readonly last: string | null
  /** How many prompts leave the conversation. */
  readonly removedTurns: number
  /** How many prompts come back. */
  readonly restoredTurns: number
  /** The recalled prompt as it was typed; for an undo or a switch, the first one that comes back. */
  readonly prompt: readonly Block[] | null
  /** Who sent `prompt`. */
  readonly promptSource: PromptSource | null
  /** The first prompt that leaves. */
  readonly removedPrompt: readonly Block[] | null
  /** How many messages follow the tombstone: those that the model gets back, and the line about files. */
  readonly copies: number
  /** What the removed turns did, and no recall takes back. */
  readonly stays: {
    readonly files: readonly string[]
    readonly commands: readonly string[]
    /** The tools that ran and are not DSH's own, such as an MCP server's. They may have changed anything. */
    readonly tools: readonly string[]
    /** It stays on, although it was off then. */
    readonly planMode: boolean
    readonly goal: string | null
    /** Each only if it was changed in the turns that go. */
    readonly accessMode: string | null
    readonly model: string | null
  }
}

/** It refuses what `planRecall` would with a turn of its own, except that a turn may be open: the caller can stop it. */
export function previewRecall(history: History, request: Request): Outcome<Preview> {
  const previewed = previewWithEffect(history, request)
  return previewed.ok ? { ok: true, value: previewed.value.preview } : previewed
}

/** The same, with the parts of the log that would leave the conversation and return to it. */
export function previewWithEffect(
  history: History,
  request: Request,
): Outcome<{ preview: Preview; effect: Effect; removesSummary: boolean }> {
  const decided = decide(history, request, true)
  if (!decided.ok) return decided
  const { target, boundary, tail, effect } = decided.value
  const { leaving, removed, restored } = effect
  const { settings } = history
  const events = history.eventsIn(leaving)
  const action = actionOf(request)
  const namedSeq = action === 'recall' || isDropRequest(request) ? boundary : restored[0]?.seq
  const named = namedSeq === undefined ? undefined : history.eventAt(namedSeq)
  const preview: Preview = {
    action,
    boundary,
    last: lastOf(history.visibility),
    removedTurns: removed.length,
    restoredTurns: restored.length,
    prompt: promptAt(history, named?.seq),
    promptSource: (named && promptSourceOf(named)) ?? null,
    removedPrompt: promptAt(history, removed[0]?.seq),
    copies: tail?.copies.length ?? 0,
    stays: {
      ...sideEffectsOf(events, history.header.cwd),
      planMode: settings.now.planMode && !settings.before(target).planMode,
      goal: goalInForce(history),
      accessMode: events.findLast((event) => event.type === 'sandbox/mode')?.data.mode ?? null,
      model: events.findLast((event) => event.type === 'model/selection')?.data.model ?? null,
    },
  }
  return { ok: true, value: { preview, effect, removesSummary: removesSummary(history, tail) } }
}

function removesSummary({ visibility }: History, tail: Tail | undefined): boolean {
  const summariesIn = (nodes: readonly { seq: number }[] = []): number[] =>
    nodes.filter(({ seq }) => visibility.isDigest(seq)).map(({ seq }) => visibility.originalOf(seq))
  // A newer summary that comes back takes the place of an older one.
  const newestKept = Math.max(...summariesIn(tail?.copies))
  return summariesIn(tail?.shadowed).some((seq) => seq > newestKept)
}

function actionOf(request: Request): Preview['action'] {
  if (isDropRequest(request)) return request.drop?.length ? 'drop' : 'put-back'
  return request.undo ? 'undo' : request.switch ? 'switch' : 'recall'
}

function promptAt(history: History, seq: number | undefined): readonly Block[] | null {
  if (seq === undefined) return null
  const event = history.eventAt(seq)
  return event && isPrompt(event) ? history.keptContentOf(seq) : null
}

function goalInForce(history: History): string | null {
  const goal = history.latest('goal/change')?.data.goal
  return goal?.objective && goal.phase !== 'complete' ? goal.objective : null
}
