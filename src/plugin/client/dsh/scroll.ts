import { present, SEAMS, trySeam } from './seams.ts'

/** DSH follows a reply only for a reader who is at the end of the chat, where its own Send puts them. */
export function scrollToEnd(): void {
  trySeam('scroller', () => {
    const chat = present(document.querySelector(SEAMS.scroller.selector) ?? undefined)
    chat.scrollTo({ top: chat.scrollHeight, behavior: 'instant' })
  })
}
