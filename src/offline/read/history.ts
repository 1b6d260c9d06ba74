import { replacedRange } from '../../log/formats.ts'
import { type Prompt, isPrompt } from '../../recall/tree/prompts.ts'
import type { Replacement } from '../../recall/tree/replacements.ts'
import { countBelow, within } from '../../recall/tree/spans.ts'
import { type Change, type Conversation, type Entry, changeOf } from '../conversation/conversation.ts'
import { readConversation } from '../conversation/read.ts'
import { type PromptPlace, promptPlaces } from '../conversation/prompts.ts'
import { type TurnReport, isEventful, reportOf } from '../conversation/turns.ts'
import type { HomeOptions, LocatedLog } from '../home/locate.ts'
import { gistOf } from './parts.ts'
import type { Reading } from './reading.ts'

interface Standing {
  readonly seq: number
  readonly time: number
  /** The seq of the prompt before it in the conversation. */
  readonly parent: number | null
  /** It is part of the conversation as people see it now. */
  readonly visible: boolean
  /** What hides it or, if it is visible, the compaction that summarised it. */
  readonly removedBy: Change | null
}

export interface PromptEntry extends Standing, PromptPlace {
  readonly kind: 'prompt'
  readonly id: string
  readonly text: string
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
  /** For an edit: the new text. */
  readonly text?: string
}

export type HistoryEntry = PromptEntry | TurnEntry | ChangeEntry

const CUT_OUT = { source: 'user', attempt: 1, attempts: 1 } as const

/** Each prompt, recalled ones too, and each change to the model's history, in the order of the log. */
export async function historyOf(
  name: string | LocatedLog,
  options: HomeOptions = {},
): Promise<Reading & { readonly entries: HistoryEntry[] }> {
  const { conversation, ...reading } = await readConversation(name, {
    ...options,
    includeRecalled: true,
    keep: (said, event) => (isPrompt(event) || replacedRange(event) ? said : undefined),
  })
  return { ...reading, entries: entriesOf(conversation) }
}

function entriesOf(conversation: Conversation): HistoryEntry[] {
  const { entries, visibility } = conversation
  const prompts = entries.filter(({ kind }) => kind === 'message')
  const changes = entries.flatMap((entry) => effectOf(entry, prompts, conversation) ?? [])

  const removers = new Map<number, Replacement | undefined>()
  for (const { seq, kind, removed } of changes) {
    const hides = kind !== 'compaction'
    // A recall within a later one's reach is still what removed its prompts: undoing the later one leaves them out.
    for (const prompt of hides || visibility.isVisible(seq) ? removed : [])
      if (visibility.isVisible(prompt) !== hides) removers.set(prompt, visibility.replacementAt(seq))
  }
  const standing = (
    { seq, time, visible }: Pick<Entry, 'seq' | 'time' | 'visible'>,
    at = seq - 1,
  ): Standing => {
    const remover = removers.get(seq) ?? visibility.removerOf(seq)
    const parent = visibility.promptOver(at)?.seq ?? null
    return { seq, time, parent, visible, removedBy: (remover && changeOf(remover)) ?? null }
  }

  const places = promptPlaces(conversation)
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
    const text = said ? gistOf(said) : ''
    return {
      kind: 'prompt',
      ...standing(entry),
      id,
      text,
      ...(places.get(seq) ?? CUT_OUT),
      ...(turn && { turn }),
    }
  })
  // A recall ends the attempt that it sets aside. Any other change stands where it takes effect.
  const ofChanges = changes.map((change): ChangeEntry => ({
    ...change,
    ...standing(change, change.seq - Number(change.kind === 'recall')),
  }))
  return [...ofPrompts, ...bare, ...ofChanges].sort((a, b) => a.seq - b.seq)
}

function effectOf(
  { seq, time, kind, visible, said, replaces }: Entry,
  prompts: readonly Entry[],
  { visibility }: Conversation,
): Omit<ChangeEntry, 'parent' | 'removedBy'> | undefined {
  if (!replaces || kind === 'message' || kind === 'rewrite') return undefined
  const { writer, first, last } = replaces
  const facts = { seq, time, kind, writer, visible }
  const seqsOf = (prompts: readonly Prompt[]): number[] => prompts.map((prompt) => prompt.seq)
  if (kind === 'recall' || kind === 'undo') {
    const { removed, restored } = visibility.effect(first, seq)
    return { ...facts, target: first, removed: seqsOf(removed), restored: seqsOf(restored) }
  }
  // The stretch may also hold attempts that had been set aside.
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
