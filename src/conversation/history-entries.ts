/** What the command `history` lists: each prompt of every attempt, and each change to the model's history. */
import { replacedRange } from '../log/formats.ts'
import { type Prompt, type PromptSource, isPrompt } from '../recall/tree/prompts.ts'
import { countBelow, within } from '../recall/tree/spans.ts'
import { attemptsOf } from './attempts.ts'
import { type Change, type Conversation, type DroppedPart, type Entry, removedBy } from './conversation.ts'
import { gistOf, saidIn } from './parts.ts'
import type { ReaderOptions } from './reader.ts'
import { type TurnReport, isEventful, reportOf } from './turns.ts'

interface Standing {
  readonly seq: number
  readonly time: number
  /** The seq of the prompt before it in the conversation. */
  readonly parent: number | null
  /** Whether it is part of the current conversation. */
  readonly visible: boolean
  /** What hides it or, if it is visible, the compaction that summarised it. */
  readonly removedBy: Change | null
}

export interface PromptEntry extends Standing {
  readonly kind: 'prompt'
  readonly id: string
  readonly text: string
  readonly source: PromptSource
  /** Its place, from 1, among the prompts with the same parent, and how many those are. */
  readonly attempt: number
  readonly attempts: number
  /** Set on the first prompt of each turn. */
  readonly turn?: TurnReport
}

/** A turn that holds no prompt, such as one that the report of a job began. */
export interface TurnEntry extends Standing {
  readonly kind: 'turn'
  readonly turn: TurnReport
}

export interface ChangeEntry extends Change, Standing {
  /** The seqs of the prompts that it removed, edited or was the first to summarise, and of those that it brought back. */
  readonly removed: readonly number[]
  readonly restored: readonly number[]
  /** For a recall or an undo: the history went back to just before this seq. */
  readonly target?: number
  /** For a drop or a put-back: what it names. */
  readonly parts?: readonly DroppedPart[]
  /** For an edit: the new text. */
  readonly text?: string
}

export type HistoryEntry = PromptEntry | TurnEntry | ChangeEntry

/** How to read the conversation that `historyEntriesOf` takes: it needs the text of prompts and edits, and no other. */
export const FOR_HISTORY: ReaderOptions = {
  includeRecalled: true,
  keep: (event, message) => (isPrompt(event) || replacedRange(event) ? saidIn(message) : undefined),
}

/** In the order of the log. */
export function historyEntriesOf(conversation: Conversation): HistoryEntry[] {
  const { entries, visibility } = conversation
  const prompts = entries.filter(({ kind, isBoilerplate }) => kind === 'message' && !isBoilerplate)
  const changes = entries.flatMap((entry) => effectOf(entry, prompts, conversation) ?? [])

  const summarisers = new Map<number, Change>()
  for (const { seq, kind, writer, visible, removed } of changes)
    if (kind === 'compaction' && visible)
      for (const prompt of removed) summarisers.set(prompt, { seq, kind, writer })
  const standing = (
    { seq, time, visible }: Pick<Entry, 'seq' | 'time' | 'visible'>,
    at = seq - 1,
  ): Standing => {
    const remover = visible
      ? summarisers.get(seq)
      : visibility.replacementAt(seq)?.kind === 'drop'
        ? undefined
        : removedBy(visibility, seq)
    const parent = visibility.promptOver(at)?.seq ?? null
    return { seq, time, parent, visible, removedBy: remover ?? null }
  }

  const attempts = attemptsOf(visibility)
  const reports = new Map<number, TurnReport>()
  const bare: TurnEntry[] = []
  for (const [index, turn] of conversation.turns.entries()) {
    const first = prompts[countBelow(prompts, turn.seq)]
    if (first && first.seq < (conversation.turns[index + 1]?.seq ?? Infinity))
      reports.set(first.seq, reportOf(turn))
    else if (isEventful(turn))
      bare.push({
        kind: 'turn',
        ...standing({ ...turn, visible: visibility.stands(turn.seq) }),
        turn: reportOf(turn),
      })
  }
  const ofPrompts = prompts.map((entry): PromptEntry => {
    const { seq, id, said } = entry
    const turn = reports.get(seq)
    // A prompt that was cut out is no attempt, so it stands alone.
    const { source = 'user', index = 0, siblings = [entry] } = attempts.get(seq) ?? {}
    const text = said ? gistOf(said) : ''
    return {
      kind: 'prompt',
      ...standing(entry),
      id,
      text,
      source,
      attempt: index + 1,
      attempts: siblings.length,
      ...(turn && { turn }),
    }
  })
  // A recall is listed at the end of the attempt that it sets aside. Any other change is listed where it takes effect.
  const ofChanges = changes.map((change): ChangeEntry => ({
    ...change,
    ...standing(change, change.seq - Number(change.kind === 'recall')),
  }))
  return [...ofPrompts, ...bare, ...ofChanges].sort((a, b) => a.seq - b.seq)
}

function effectOf(
  { seq, time, kind, visible, said, replaces, parts }: Entry,
  prompts: readonly Entry[],
  { visibility }: Conversation,
): Omit<ChangeEntry, 'parent' | 'removedBy'> | undefined {
  if (!replaces || kind === 'message' || kind === 'rewrite') return undefined
  const { writer, first, last } = replaces
  const facts = { seq, time, kind, writer, visible }
  const seqsOf = (prompts: readonly Prompt[]): number[] => prompts.map((prompt) => prompt.seq)
  if (parts) {
    const turns = (dropped: boolean): number[] =>
      parts.filter((part) => part.kind === 'turn' && part.dropped === dropped).map((part) => part.seq)
    const isInForce = parts.some((part) => visibility.drops.of(part)?.by === seq)
    return { ...facts, visible: isInForce, removed: turns(true), restored: turns(false), parts }
  }
  if (kind === 'recall' || kind === 'undo') {
    const { removed, restored } = visibility.effect(first, seq)
    return { ...facts, target: first, removed: seqsOf(removed), restored: seqsOf(restored) }
  }
  // That part of the log may also hold prompts that had been recalled earlier. This change did not remove those.
  const covered = within(prompts, [{ from: first, to: last + 1 }]).filter(
    (prompt) => (visibility.removerOf(prompt.seq)?.seq ?? seq) >= seq,
  )
  return {
    ...facts,
    removed: seqsOf(covered),
    restored: [],
    ...(kind === 'edit' && said && { text: gistOf(said) }),
  }
}
