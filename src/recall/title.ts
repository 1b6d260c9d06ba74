/** An automatic title is made of a prompt's words, and DSH hands it to models as the label of a reference. */
import type { EventDraft, SessionEvent } from '../log/events.ts'
import { isCount, items, members, sameJson } from '../log/json.ts'
import { blocksOf, messageOf, textOf } from '../log/messages.ts'
import type { History } from './history.ts'
import type { Effect } from './visibility.ts'

// A log cannot go back to having no title. Stored logs are read by these strings, so they never change.
const PLACEHOLDERS = { en: 'New session', zh: '新会话' }

/** DSH's defaults for a title that it takes from the opening of a prompt. */
const MAX_WORDS = 5
const MAX_BYTES = 40

interface Title {
  readonly title: string
  readonly messageSeqs: readonly number[]
  readonly source: unknown
}

type Change = Pick<Effect, 'removed' | 'restored'>

export function isPlaceholder(title: unknown): boolean {
  return title === PLACEHOLDERS.en || title === PLACEHOLDERS.zh
}

/**
 * The `session/title` event that the log needs, now or after `change`, for its title to come from visible
 * messages only: an earlier automatic title, else the opening of the first prompt, else a placeholder.
 * A title that the user typed is never replaced.
 */
export function retitle(
  history: History,
  change: Change = { removed: [], restored: [] },
): EventDraft | undefined {
  const current = automaticTitle(history.titles.at(-1))
  const isVisible = visibleAfter(history, change)
  const isFit = (title: Title | undefined): boolean =>
    title !== undefined && !isPlaceholder(title.title) && title.messageSeqs.every(isVisible)
  if (!current || isFit(current)) return undefined

  const prompts = [...history.visibility.prompts, ...change.restored].map(({ seq }) => seq).filter(isVisible)
  const wanted =
    history.titles.map(automaticTitle).findLast(isFit) ??
    openingTitle(
      history,
      prompts.toSorted((a, b) => a - b),
    ) ??
    placeholderFor(current)
  return sameJson(wanted, current) ? undefined : { type: 'session/title', data: wanted }
}

/** The prompts that a title event names, which the load rules look up (R27). */
export function citedBy(history: History, title: EventDraft | undefined): SessionEvent[] {
  return automaticTitle(title)?.messageSeqs.flatMap((seq) => history.eventAt(seq) ?? []) ?? []
}

/** Only the user's own title cites no message (R26). */
function automaticTitle(event: EventDraft | undefined): Title | undefined {
  const { title, messageSeqs, source } = members(event?.data)
  const cited = items(messageSeqs).filter(isCount)
  return typeof title === 'string' && cited.length > 0 ? { title, messageSeqs: cited, source } : undefined
}

function visibleAfter({ visibility }: History, { removed, restored }: Change): (seq: number) => boolean {
  const leaving = new Set(removed.map(({ seq }) => seq))
  const returning = new Set(restored.map(({ seq }) => seq))
  return (seq) => returning.has(seq) || (!leaving.has(seq) && !visibility.removerOf(seq))
}

function openingTitle(history: History, promptSeqs: readonly number[]): Title | undefined {
  for (const seq of promptSeqs) {
    const event = history.eventAt(seq)
    const texts = blocksOf(event && messageOf(event)?.content).map((block) => textOf([block]))
    const title = openingOf(texts.join(' '))
    if (title) return { title, messageSeqs: [seq], source: { kind: 'fallback' } }
  }
  return undefined
}

/** The first words, on one line, with nothing that could steer a terminal or reorder text. */
function openingOf(text: string): string {
  const words = text.split(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}\u200b]+/u).filter(Boolean)
  const line = words.slice(0, MAX_WORDS).join(' ')
  // `encodeInto` stops before a character that does not fit whole.
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(MAX_BYTES))
  return line.slice(0, read).trimEnd()
}

/** It goes on citing the recalled message, since a title that cites none would count as the user's. */
function placeholderFor({ title, messageSeqs }: Title): Title {
  const language = /\p{Script=Han}/u.test(title) ? 'zh' : 'en'
  return { title: PLACEHOLDERS[language], messageSeqs, source: { kind: 'fallback' } }
}
