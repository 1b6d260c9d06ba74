import type { SessionEvent } from '../log/events.ts'
import { isHumanMessage } from '../log/messages.ts'
import { type Replacement, isTombstone } from '../recall/replacements.ts'
import { within } from '../recall/spans.ts'
import type { Prompt } from '../recall/prompts.ts'
import { Visibility } from '../recall/visibility.ts'
import type { SurfaceChange } from '../surface-fold/surface.ts'
import type { HomeOptions, LocatedLog } from './locate.ts'
import { gistOf, saidIn } from './parts.ts'
import type { Reading } from './reading.ts'
import { salvageLog } from './salvage.ts'

/** A `cut` takes turns out of the middle. Another plugin's cut to the end is a `recall`. */
export type ChangeKind = 'recall' | 'undo' | 'compaction' | 'cut' | 'edit'

export interface Change {
  readonly seq: number
  readonly kind: ChangeKind
  /** The plugin that wrote it; `dsh` for DSH's own compaction. */
  readonly writer: string
}

interface Standing {
  readonly time: number
  /** It is part of the conversation as people see it now. */
  readonly visible: boolean
  /** What hides it or, if it is visible, the compaction that the model has in its place. */
  readonly removedBy: Change | null
}

export interface PromptEntry extends Standing {
  readonly seq: number
  readonly kind: 'prompt'
  readonly id: string
  readonly text: string
}

export interface ChangeEntry extends Change, Standing {
  /** The seqs of the prompts that it removed, summarised or edited, and of those that it brought back. */
  readonly removed: readonly number[]
  readonly restored: readonly number[]
  /** For a recall or an undo: the history went back to just before this seq. */
  readonly target?: number
  /** For an edit: the new text. */
  readonly text?: string
}

export type HistoryEntry = PromptEntry | ChangeEntry

type Draft = Omit<PromptEntry, 'visible' | 'removedBy'> | Omit<ChangeEntry, 'visible' | 'removedBy'>

/** Each prompt, recalled ones too, and each change to the model's history, in the order of the log. */
export async function historyOf(
  name: string | LocatedLog,
  options: HomeOptions = {},
): Promise<Reading & { readonly entries: HistoryEntry[] }> {
  const visibility = new Visibility()
  const drafts: Draft[] = []
  const { reading } = await salvageLog(name, {
    ...options,
    observe: () => (event, change) => {
      if (!change) return
      visibility.add(event)
      const draft = draftOf(event, change, visibility, drafts)
      if (draft) drafts.push(draft)
    },
  })
  return { ...reading, entries: settle(drafts, visibility) }
}

/** Undefined for a rewrite, such as a pruned tool result: it is the same message still. */
export function changeOf({ seq, kind, writer }: Replacement): Change | undefined {
  if (kind === 'rewrite') return undefined
  if (kind !== 'summary') return { seq, kind, writer }
  return { seq, kind: 'compaction', writer: writer === 'compact-checkpoint' ? 'dsh' : writer }
}

function draftOf(
  event: SessionEvent,
  change: SurfaceChange,
  visibility: Visibility,
  earlier: readonly Draft[],
): Draft | undefined {
  if (change.kind === 'project') return undefined
  const { seq, time } = event
  const { message } = change.node
  if (isHumanMessage(event))
    return { seq, time, kind: 'prompt', id: message.id, text: gistOf(saidIn(message)) }

  const replacement = visibility.replacements.get(seq)
  const named = replacement && changeOf(replacement)
  if (!named) return undefined
  const seqsOf = (prompts: readonly Pick<Prompt, 'seq'>[]): number[] => prompts.map((prompt) => prompt.seq)
  const { first, last, target } = replacement
  if (isTombstone(replacement)) {
    const { removed, restored } = visibility.effect(target, seq)
    return { ...named, time, target, removed: seqsOf(removed), restored: seqsOf(restored) }
  }
  const covered = within(earlier, [{ from: first, to: last + 1 }]).filter(
    (draft) => draft.kind === 'prompt' && (visibility.removerOf(draft.seq)?.seq ?? seq) === seq,
  )
  const text = named.kind === 'edit' && { text: gistOf(saidIn(message)) }
  return { ...named, time, removed: seqsOf(covered), restored: [], ...text }
}

/** What became of an entry is known only at the end, since an undo can bring it back. */
function settle(drafts: readonly Draft[], visibility: Visibility): HistoryEntry[] {
  const removers = new Map<number, Replacement | undefined>()
  for (const draft of drafts) {
    if (draft.kind === 'prompt') continue
    const hides = draft.kind !== 'compaction'
    if (!hides && !visibility.isVisible(draft.seq)) continue
    // A recall within a later one's reach is still what removed its prompts: undoing the later one leaves them out.
    for (const seq of draft.removed)
      if (visibility.isVisible(seq) !== hides) removers.set(seq, visibility.replacements.get(draft.seq))
  }
  return drafts.map((draft) => {
    const remover = removers.get(draft.seq) ?? visibility.removerOf(draft.seq)
    return {
      ...draft,
      visible: visibility.isVisible(draft.seq),
      removedBy: (remover && changeOf(remover)) ?? null,
    }
  })
}
