import { useEffect, useRef, useState, type RefObject } from 'react'

const STOPS = 'button, input, [tabindex="0"]'

/**
 * Keeps the keyboard in the dialog around the returned ref, which DSH 0.1's Modal does not.
 * The focus begins on the last button, and returns there if its holder goes.
 */
export function useDialogFocus(): RefObject<HTMLDivElement> {
  const content = useRef<HTMLDivElement>(null)
  const [opener] = useState(() => document.activeElement)
  const stops = (): HTMLElement[] => [
    ...(content.current?.closest('[role=dialog]')?.querySelectorAll<HTMLElement>(STOPS) ?? []),
  ]

  useEffect(() => {
    if (document.activeElement === document.body) stops().at(-1)?.focus()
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
    stops().at(-1)?.focus()
    document.addEventListener('keydown', onKeyDown, true)
    return () => {
      document.removeEventListener('keydown', onKeyDown, true)
      if (opener instanceof HTMLElement) opener.focus()
    }
  }, [opener])

  return content
}
