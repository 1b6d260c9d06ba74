/** Which messages a session's title was made from. DSH makes a title of a prompt's words, so a recall must reach it. */
import type { EventData, EventOf } from '../../log/typed.ts'
import type { Visibility } from './visibility.ts'

export type Title = EventData['session/title']
export type TitleEvent = EventOf<'session/title'>

// A log cannot go back to having no title. Stored logs are read by these strings, so they never change.
export const PLACEHOLDERS = { en: 'New session', zh: '新会话' }

/** DSH's page adds this to the title of a branch, and stores the result as if the user had typed it. */
export const BRANCH_NUMBER = /\s?[(（]\d+[)）]/
const BRANCH_SUFFIX = new RegExp(`${BRANCH_NUMBER.source}$`)

export function isPlaceholder(title: string): boolean {
  return title === PLACEHOLDERS.en || title === PLACEHOLDERS.zh
}

/**
 * The event in which DSH made this title from prompts, or undefined if the user typed it. A branch's title cites no
 * prompt itself, so for that it is the earlier title to which the branch's number was added.
 */
function originOf(titles: readonly TitleEvent[], event: TitleEvent | undefined): TitleEvent | undefined {
  while (event?.data.messageSeqs.length === 0) {
    const { seq, data } = event
    if (!BRANCH_SUFFIX.test(data.title)) return undefined
    const stem = data.title.replace(BRANCH_SUFFIX, '')
    event = titles.findLast((other) => other.seq < seq && other.data.title === stem)
  }
  return event
}

/** The event's title with the prompts that it was made from, or undefined if the user typed it. */
export function automaticTitle(
  titles: readonly TitleEvent[],
  event: TitleEvent | undefined,
): Title | undefined {
  const origin = originOf(titles, event)
  return event && origin && { ...origin.data, title: event.data.title }
}

/** Whether the title was made from a message that no longer stands, or that has been edited since. */
export function quotesHidden(
  titles: readonly TitleEvent[],
  event: TitleEvent,
  visibility: Visibility,
  stands = (seq: number): boolean => visibility.stands(seq),
): boolean {
  const origin = originOf(titles, event)
  if (!origin) return false
  return origin.data.messageSeqs.some((seq) => !stands(seq) || (visibility.editOf(seq) ?? 0) > origin.seq)
}
