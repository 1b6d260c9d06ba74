import { present, SEAMS, trySeam } from './seams.ts'
import type { Dispose } from './types.ts'

/** Long enough for a recalled message to reach the composer, which then grows over the end of the chat. */
const SETTLING_MS = 1000

/**
 * DSH follows a reply only for a reader who is at the end of the chat, where its own Send puts them. This goes there,
 * and stays while the page settles, unless the user scrolls or clicks.
 */
export function scrollToEnd(): void {
  trySeam('scroller', () => {
    const chat = present(document.querySelector(SEAMS.scroller.selector) ?? undefined)
    const settling = new AbortController()
    const signal = AbortSignal.any([settling.signal, AbortSignal.timeout(SETTLING_MS)])
    for (const type of ['wheel', 'touchmove', 'pointerdown', 'keydown'])
      chat.addEventListener(type, () => settling.abort(), { passive: true, capture: true, signal })
    let lastEnd: number | undefined
    const follow = (): void => {
      if (signal.aborted) return
      const end = chat.scrollHeight - chat.clientHeight
      if (end !== lastEnd) chat.scrollTo({ top: (lastEnd = end), behavior: 'instant' })
      requestAnimationFrame(follow)
    }
    follow()
  })
}

/** Scrolls to what has just been opened, in this order. It waits out the frame in which DSH follows the chat's end. */
export function reveal(...elements: (Element | null | undefined)[]): void {
  requestAnimationFrame(() =>
    requestAnimationFrame(() => elements.forEach((element) => element?.scrollIntoView({ block: 'nearest' }))),
  )
}

/**
 * Keeps an element where it is on screen while someone types in it, though DSH follows a reply below. Scrolling back
 * also tells DSH that the reader has left the end. The hold ends when the user scrolls, until the next key.
 */
export function holdWhileTyping(element: HTMLElement): Dispose {
  const chat = element.closest(SEAMS.scroller.selector)
  const topNow = (): number => element.getBoundingClientRect().top
  let heldTop: number | undefined = topNow()
  const ended = new AbortController()
  const on = (target: Element | null, type: string, listener: () => void, capture = false): void =>
    target?.addEventListener(type, listener, { passive: true, capture, signal: ended.signal })

  for (const type of ['wheel', 'touchmove', 'pointerdown']) on(chat, type, () => (heldTop = undefined), true)
  for (const type of ['keydown', 'pointerdown']) on(element, type, () => (heldTop ??= topNow()))
  on(chat, 'scroll', () => {
    if (heldTop === undefined || !element.contains(document.activeElement)) return void (heldTop = undefined)
    chat?.scrollBy({ top: topNow() - heldTop, behavior: 'instant' })
    // The element may have grown.
    element.scrollIntoView({ block: 'nearest', behavior: 'instant' })
    heldTop = topNow()
  })
  return () => ended.abort()
}
