/** Every prompt of every attempt, with what came of it. The page draws its tree of attempts from this. */
import { textOf } from '../log/messages.ts'
import { callsIn, isOpaque, sideEffectsOf } from '../recall/plan/side-effects.ts'
import type { History } from '../recall/tree/history.ts'
import type { PromptSource } from '../recall/tree/prompts.ts'
import { countBelow, within } from '../recall/tree/spans.ts'
import { attemptsOf } from './attempts.ts'
import { transcriptOf } from './transcript.ts'
import { type Ending, type Usage, sumOf } from './turns.ts'

/** All but `turns` is about this prompt alone, up to the next one. */
export interface TreePrompt {
  readonly messageId: string
  /** The id of the prompt before it in the conversation. */
  readonly parent: string | null
  readonly source: PromptSource
  readonly text: string
  /** Epoch milliseconds. */
  readonly time: number
  /** Whether it is part of the conversation of now. */
  readonly current: boolean
  /** The seq of the tombstone that set it aside. Prompts that share it follow one another. */
  readonly leftBy: number | null
  /** Its turn is dropped, so only the prompt itself is given. */
  readonly dropped?: true
  /** How many turns its attempt holds, its own included. */
  readonly turns: number
  /** The text of the model's replies. */
  readonly reply: string
  readonly model: string | null
  readonly usage: Usage
  /** The files that its own file tools wrote. */
  readonly files: readonly string[]
  /** A command, another tool or a subagent may have changed more. */
  readonly partial: boolean
  /** DSH's word for how its turn ended: `completed`, `error`, `aborted` and so on. Null while it runs. */
  readonly reason: string | null
  readonly error?: Ending['error']
}

/** In the order of the log. */
export function promptTreeOf(history: History): TreePrompt[] {
  const { visibility, header } = history
  const attempts = attemptsOf(visibility)
  const whole = [{ from: 0, to: Infinity }]
  // A reply that was recalled on its own still follows its prompt, but is no longer part of that prompt's attempt.
  const promptOf = ({ seq }: { seq: number }): number | undefined => {
    const attempt = attempts.get(visibility.promptOver(seq)?.seq ?? -1)
    return attempt && visibility.removerOf(seq)?.seq === attempt.leftBy ? attempt.seq : undefined
  }
  const { entries, turns } = transcriptOf(history, whole)
  const entriesOf = Map.groupBy(entries, promptOf)
  const allEvents = history.eventsIn(whole)
  const eventsOf = Map.groupBy(allEvents, promptOf)
  const turnsOf = Map.groupBy(turns, ({ seq, end }) => {
    // A turn that was steered holds several prompts, and ends under the last.
    const last = within(entries, [{ from: seq, to: end?.seq ?? Infinity }]).at(-1)
    return last && promptOf(last)
  })
  // A turn that failed has no reply to name its model. DSH logs a request's header whenever that changes.
  const headers = allEvents.filter((event) => event.type === 'request/header')
  const modelAsked = (before = 0): string | null =>
    headers[countBelow(headers, before) - 1]?.data.header.config.model ?? null
  const parentOf = (seq: number): string | null => {
    const parent = visibility.promptBefore(seq)
    return parent && !attempts.has(parent.seq) ? parentOf(parent.seq) : (parent?.id ?? null)
  }

  return [...attempts.values()].map(({ seq, id, source, time, current, leftBy = null, turns: turnCount }) => {
    const replies = (entriesOf.get(seq) ?? []).flatMap(
      ({ role, said }) => (role === 'assistant' && said) || [],
    )
    const own = turnsOf.get(seq) ?? []
    const end = own.length === 0 ? { reason: 'completed' } : own.at(-1)?.end
    const events = eventsOf.get(seq) ?? []
    return {
      messageId: id,
      parent: parentOf(seq),
      source,
      text: textOf(history.contentOf(seq)),
      time,
      current,
      leftBy,
      ...(visibility.takenOutBy(seq) && { dropped: true }),
      turns: turnCount,
      reply: replies
        .map(({ parts }) => textOf(parts).trim())
        .filter(Boolean)
        .join('\n\n'),
      model: replies.at(-1)?.from || modelAsked(own.at(-1)?.end?.seq),
      usage: sumOf(own.map(({ usage }) => usage)),
      files: sideEffectsOf(events, header.cwd).files,
      partial: callsIn(events).some(isOpaque),
      reason: end?.reason ?? null,
      ...(end && 'error' in end && { error: end.error }),
    }
  })
}
