import { useEffect, useRef, type RefObject } from 'react'
import { createStore, useObserved } from './store.ts'

export type Control = 'recall' | 'edit' | 'previous' | 'count' | 'next' | 'drop' | 'putBack'

/**
 * An undo, a switch or a drop removes the button that asked for it. The focus is then handed to a control of another message,
 * whose row may be drawn before or after that.
 */
export class Focus {
  readonly #heir = createStore<string | undefined>(undefined)

  handTo(messageId: string, control: Control): void {
    this.#heir.set(`${control} ${messageId}`)
  }

  /** The button with this ref takes the focus when it is handed it, unless the user has put it somewhere since. */
  useHeir(messageId: string, control: Control): RefObject<HTMLButtonElement> {
    const button = useRef<HTMLButtonElement>(null)
    const isHeir = useObserved(this.#heir) === `${control} ${messageId}`
    useEffect(() => {
      if (!isHeir) return
      this.#heir.set(undefined)
      if (document.activeElement === document.body) button.current?.focus()
    }, [isHeir])
    return button
  }
}
