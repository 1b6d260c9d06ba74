import { useEffect, useRef, useState, type RefObject } from 'react'

const STOPS = 'button:not([tabindex="-1"]), input, select, [tabindex="0"]'

/**
 * Keeps the keyboard in the dialog around the returned ref, which DSH 0.1's Modal does not.
 * The focus begins on the element with `data-modal-autofocus`, or else on the last button, and returns there if its holder goes.
 */
export function useDialogFocus(): RefObject<HTMLDivElement> {
  const content = useRef<HTMLDivElement>(null)
  const [opener] = useState(() => document.activeElement)
  const stops = (): HTMLElement[] =>
    [...(content.current?.closest('[role=dialog]')?.querySelectorAll<HTMLElement>(STOPS) ?? [])].filter(
      isDrawn,
    )
  const start = (): void =>
    (stops().find((stop) => 'modalAutofocus' in stop.dataset) ?? stops().at(-1))?.focus()

  useEffect(() => {
    const holder = document.activeElement
    if (!holder || holder === document.body || !isDrawn(holder)) start()
  })

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      // An Enter that is still held from opening the dialog must not confirm it unread.
      if (event.key === 'Enter' && event.repeat) event.preventDefault()
      if (event.key !== 'Tab') return
      const ring = event.shiftKey ? stops().reverse() : stops()
      if (document.activeElement !== ring.at(-1)) return
      event.preventDefault()
      ring[0]?.focus()
    }
    start()
    document.addEventListener('keydown', onKeyDown, true)
    return () => {
      document.removeEventListener('keydown', onKeyDown, true)
      if (opener instanceof HTMLElement) opener.focus()
    }
  }, [opener])

  return content
}

const isDrawn = (element: Element): boolean => element.getClientRects().length > 0
