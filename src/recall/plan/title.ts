/** An automatic title is made of a prompt's words, and DSH hands it to models as the label of a reference. */
import { sameJson } from '../../log/json.ts'
import { textOf } from '../../log/messages.ts'
import type { EventData, EventOf, TypedDraft } from '../../log/typed.ts'
import type { History } from '../tree/history.ts'
import type { Effect } from '../tree/visibility.ts'

// A log cannot go back to having no title. Stored logs are read by these strings, so they never change.
const PLACEHOLDERS = { en: 'New session', zh: '新会话' }

/** DSH's defaults for a title that it takes from the opening of a prompt. */
const MAX_WORDS = 5
const MAX_BYTES = 40

/** A word that may hold a credential, or lead up to one. DSH masks those in a message, but never in a title. */
const MAYBE_SECRET = /(?=[\w-]*[\d_-]|[\w-]+[A-Z])[\w-]{15}|:\/\/[^/]*@|-----BEGIN/

/** What the page adds to the title of a branch. It stores the result as if the user had typed it. */
const BRANCH_SUFFIX = /\s?[(（]\d+[)）]$/

type Title = EventData['session/title']
type TitleEvent = EventOf<'session/title'>
type Change = Pick<Effect, 'removed' | 'restored'>

function isPlaceholder(title: string): boolean {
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
): TypedDraft<'session/title'> | undefined {
  const { titles, visibility } = history
  const isVisible = visibleAfter(history, change)
  const isFit = (event: TitleEvent): boolean => {
    const title = automatic(titles, event)
    // A title that is older than an edit of its prompt has words that the user has taken out.
    const holds = (seq: number): boolean => isVisible(seq) && (visibility.editOf(seq) ?? 0) < event.seq
    return title !== undefined && !isPlaceholder(title.title) && title.messageSeqs.every(holds)
  }
  const latest = titles.at(-1)
  const current = automatic(titles, latest)
  if (!latest || !current || isFit(latest)) return undefined

  const wanted =
    automatic(titles, titles.findLast(isFit)) ??
    openingTitle(
      history,
      [...visibility.prompts, ...change.restored].map(({ seq }) => seq).filter(isVisible),
    ) ??
    placeholderFor(current)
  return sameJson(wanted, current) ? undefined : { type: 'session/title', data: wanted }
}

/** The title with the prompts that it was made from; undefined if the user typed it. Only then does it cite none. */
function automatic(titles: readonly TitleEvent[], event: TitleEvent | undefined): Title | undefined {
  if (!event || event.data.messageSeqs.length > 0) return event?.data
  const { title } = event.data
  if (!BRANCH_SUFFIX.test(title)) return undefined
  const stem = title.replace(BRANCH_SUFFIX, '')
  const inherited = titles.findLast(({ seq, data }) => seq < event.seq && data.title === stem)?.data
  return inherited?.messageSeqs.length ? { ...inherited, title } : undefined
}

function visibleAfter({ visibility }: History, { removed, restored }: Change): (seq: number) => boolean {
  const leaving = new Set(removed.map(({ seq }) => seq))
  const returning = new Set(restored.map(({ seq }) => seq))
  return (seq) => returning.has(seq) || (!leaving.has(seq) && visibility.stands(seq))
}

function openingTitle(history: History, promptSeqs: readonly number[]): Title | undefined {
  for (const seq of promptSeqs) {
    const event = history.eventAt(seq)
    if (event?.type !== 'user/message' || event.data.source.kind !== 'user') continue
    const content = history.visibility.editOf(seq) === undefined ? event.data.content : history.contentOf(seq)
    const title = openingOf(content.map((block) => textOf([block])).join(' '))
    if (title) return { title, messageSeqs: [seq], source: { kind: 'fallback' } }
  }
  return undefined
}

/** The first words, on one line, with nothing that could steer a terminal or reorder text. */
function openingOf(text: string): string {
  const words = text.split(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}\u200b]+/u).filter(Boolean)
  const end = words.findIndex((word, index) => index === MAX_WORDS || MAYBE_SECRET.test(word.slice(0, 200)))
  const line = words.slice(0, end === -1 ? undefined : end).join(' ')
  // `encodeInto` stops before a character that does not fit whole.
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(MAX_BYTES))
  return line.slice(0, read).trimEnd()
}

/** It goes on citing the recalled message, since a title that cites none would count as the user's. */
function placeholderFor({ title, messageSeqs }: Title): Title {
  const language = /\p{Script=Han}/u.test(title) ? 'zh' : 'en'
  return { title: PLACEHOLDERS[language], messageSeqs, source: { kind: 'fallback' } }
}
