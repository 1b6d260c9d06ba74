/** Gives a session a new title when its old one quotes a recalled prompt. DSH also shows titles to models. */
import { sameJson } from '../../log/json.ts'
import { textOf } from '../../log/messages.ts'
import type { TypedDraft } from '../../log/typed.ts'
import type { History } from '../tree/history.ts'
import {
  PLACEHOLDERS,
  type Title,
  type TitleEvent,
  automaticTitle,
  isPlaceholder,
  quotesHidden,
} from '../tree/titles.ts'
import type { Effect } from '../tree/visibility.ts'

/** DSH's defaults for a title that it takes from the opening of a prompt. */
const MAX_WORDS = 5
const MAX_BYTES = 40

/** A word that may hold a credential, or lead up to one. DSH masks those in a message, but never in a title. */
const MAYBE_SECRET = /(?=[\w-]*[\d_-]|[\w-]+[A-Z])[\w-]{15}|:\/\/[^/]*@|-----BEGIN/

type Change = Pick<Effect, 'removed' | 'restored'>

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
    const title = automaticTitle(titles, event)
    return (
      title !== undefined &&
      !isPlaceholder(title.title) &&
      !quotesHidden(titles, event, visibility, isVisible)
    )
  }
  const latest = titles.at(-1)
  const current = automaticTitle(titles, latest)
  if (!latest || !current || isFit(latest)) return undefined

  const wanted =
    automaticTitle(titles, titles.findLast(isFit)) ??
    openingTitle(
      history,
      [...visibility.prompts, ...change.restored].map(({ seq }) => seq).filter(isVisible),
    ) ??
    placeholderFor(current)
  return sameJson(wanted, current) ? undefined : { type: 'session/title', data: wanted }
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

/** The placeholder still cites the recalled message, because a title that cites none counts as typed by the user. */
function placeholderFor({ title, messageSeqs }: Title): Title {
  const language = /\p{Script=Han}/u.test(title) ? 'zh' : 'en'
  return { title: PLACEHOLDERS[language], messageSeqs, source: { kind: 'fallback' } }
}
