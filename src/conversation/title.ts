import { type TitleEvent, isPlaceholder, quotesHidden } from '../recall/tree/titles.ts'
import type { Visibility } from '../recall/tree/visibility.ts'

/**
 * The title to show: the newest one that has no words of a hidden message. Our recall writes such a title itself,
 * but another plugin's cut or edit leaves the old one as the newest.
 */
export function titleAmong(titles: readonly TitleEvent[], visibility: Visibility): string | null {
  const shown = titles.findLast(
    (event) => isPlaceholder(event.data.title) || !quotesHidden(titles, event, visibility),
  )
  return shown?.data.title ?? null
}
