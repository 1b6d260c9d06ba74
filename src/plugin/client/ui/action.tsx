import { Tooltip } from '../dsh/components.tsx'
import type { KeyboardEventHandler, ReactNode, Ref } from 'react'
import type { SessionProps } from '../dsh/types.ts'
import { LinkButton } from '../link-button.tsx'
import type { Translate } from '../locale/words.ts'
import { dropRepeatClicks } from './repeat-clicks.ts'

interface ActionProps {
  readonly label: string
  /** The tooltip, if it says more than the label. */
  readonly hint?: string
  readonly buttonRef?: Ref<HTMLButtonElement>
  /** Only a button that opens a menu has this. */
  readonly isMenuOpen?: boolean
  /** Each of several quick clicks counts. */
  readonly repeats?: boolean
  /** Without it the button is unavailable, and still keeps the focus. */
  readonly onPress?: () => void
  readonly children: ReactNode
}

/** An icon button like those that DSH puts under a message. */
export function Action({
  label,
  hint = label,
  buttonRef,
  isMenuOpen,
  repeats,
  onPress,
  children,
}: ActionProps): ReactNode {
  return (
    <Tooltip label={hint} side="bottom">
      <button
        ref={buttonRef}
        type="button"
        className="dsh-recall-button"
        aria-label={label}
        aria-haspopup={isMenuOpen === undefined ? undefined : 'menu'}
        aria-expanded={isMenuOpen}
        aria-disabled={onPress === undefined || undefined}
        onClick={onPress && (repeats ? onPress : onFirstClick(onPress))}
      >
        {children}
      </button>
    </Tooltip>
  )
}

/** The button of a notice or a mark that opens what is behind it. */
export function ShowButton(props: {
  t: Translate
  isShown: boolean
  setShown: (isShown: boolean) => void
}): ReactNode {
  const { t, isShown, setShown } = props
  return (
    <LinkButton aria-expanded={isShown} onClick={onFirstClick(() => setShown(!isShown))}>
      {t(isShown ? 'notice.hide' : 'notice.show')}
    </LinkButton>
  )
}

/** By the second click of a double click, another button may have moved under the pointer. */
export function onFirstClick(act: () => void): () => void {
  return () => {
    dropRepeatClicks()
    act()
  }
}

/** An Escape that closes something of ours does not count towards DSH's shortcut that stops a turn. */
export function onEscape(close: () => void): KeyboardEventHandler {
  return (event) => {
    if (event.key !== 'Escape') return
    event.preventDefault()
    close()
  }
}

/** A subagent's session can be read, and not changed. */
export function UnlessSubagent({ useSession, children }: SessionProps & { children: ReactNode }): ReactNode {
  return useSession((status) => Boolean(status.subagent)) ? null : children
}
