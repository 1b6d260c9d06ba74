import { useEffect, useRef, useState, type RefObject } from 'react'

/**
 * Keeps the keyboard in the dialog around the returned ref, which DSH 0.1's Modal does not.
 * The focus goes to the last enabled button, so it moves on when `canConfirm` enables another.
 */
export function useDialogFocus(canConfirm: boolean): RefObject<HTMLDivElement> {
  const content = useRef<HTMLDivElement>(null)
  const [opener] = useState(() => document.activeElement)
  const buttons = (): HTMLElement[] => [
    ...(content.current?.closest('[role=dialog]')?.querySelectorAll<HTMLElement>('button:enabled') ?? []),
  ]

  useEffect(() => buttons().at(-1)?.focus(), [canConfirm])

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      // An Enter that is still held from opening the dialog must not confirm it unread.
      if (event.key === 'Enter' && event.repeat) event.preventDefault()
      if (event.key !== 'Tab') return
      const ring = event.shiftKey ? buttons().reverse() : buttons()
      if (document.activeElement !== ring.at(-1)) return
      event.preventDefault()
      ring[0]?.focus()
    }
    document.addEventListener('keydown', onKeyDown, true)
    return () => {
      document.removeEventListener('keydown', onKeyDown, true)
      if (opener instanceof HTMLElement) opener.focus()
    }
  }, [opener])

  return content
}
