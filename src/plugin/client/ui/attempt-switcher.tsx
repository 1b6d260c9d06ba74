/** ‹ 2 / 3 › under a message that has other attempts. */
import type { ReactNode } from 'react'
import { NextIcon, PreviousIcon } from '../dsh/icons.ts'
import { LinkButton } from '../link-button.tsx'
import { counted } from '../locale/words.ts'
import type { Control } from '../state/focus.ts'
import { useObserved } from '../state/store.ts'
import { Action, onEscape, onFirstClick } from './action.tsx'
import { dropRepeatClicks } from './repeat-clicks.ts'
import type { MessageProps } from './row-kit.ts'

interface Props extends MessageProps {
  /** The ids of all attempts at this point, oldest first. */
  readonly siblings: readonly string[]
  /** The one of them that is in the conversation. */
  readonly current: string
  readonly isListed: boolean
  readonly setListed: (isListed: boolean) => void
}

export function AttemptSwitcher({
  kit,
  sessionId,
  messageId,
  siblings,
  current,
  isListed,
  setListed,
}: Props): ReactNode {
  const { t, focus, browsing } = kit
  const target = useObserved(browsing.target)
  const isBrowsing = target?.sessionId === sessionId && siblings.includes(target.messageId)
  const index = siblings.indexOf(isBrowsing ? target.messageId : current)
  const arrow = (control: Control, by: number) => {
    const to = siblings[index + by]
    const isLast = siblings[index + 2 * by] === undefined
    const press = (attempt: string): void => {
      // This switch is written at once, and may move something else under the pointer.
      if (isLast) dropRepeatClicks()
      browsing.step({
        sessionId,
        from: current,
        to: attempt,
        isLast,
        handFocus: () => focus.handTo(attempt, control),
      })
    }
    return {
      buttonRef: focus.useHeir(messageId, control),
      repeats: true,
      onPress: to === undefined ? undefined : () => press(to),
    }
  }
  const label = t('attempts.position', { number: index + 1, count: siblings.length })
  return (
    <span className="dsh-recall-switcher" role="group" aria-label={label} aria-busy={isBrowsing}>
      <Action label={t('attempts.previous')} {...arrow('previous', -1)}>
        <PreviousIcon />
      </Action>
      <LinkButton
        ref={focus.useHeir(messageId, 'count')}
        aria-expanded={isListed}
        onClick={onFirstClick(() => setListed(!isListed))}
        onKeyDown={isListed ? onEscape(() => setListed(false)) : undefined}
      >
        {`${index + 1} / ${siblings.length}`}
      </LinkButton>
      <Action label={t('attempts.next')} {...arrow('next', 1)}>
        <NextIcon />
      </Action>
    </span>
  )
}

/** Under a message that was just sent again: the later turns that went with the attempt before it. */
export function SetAsideLine({
  kit: { t, flow },
  messageId,
  siblings,
  isListed,
  setListed,
}: Props): ReactNode {
  const setAside = useObserved(flow.setAside)
  if (setAside?.by !== messageId || isListed) return null
  const [word, { count } = {}] = counted('attempts.setAside', setAside.laterTurns)
  return (
    <p className="dsh-recall-under" role="status">
      {t(word, { count, number: siblings.indexOf(setAside.messageId) + 1 })}
      <LinkButton onClick={onFirstClick(() => setListed(true))}>{t('attempts.showList')}</LinkButton>
    </p>
  )
}

/** The focus goes to `control` in the row of the attempt that comes. */
export async function switchTo({ kit, sessionId, messageId }: MessageProps, control: Control): Promise<void> {
  if (await kit.flow.switchTo({ sessionId, messageId })) kit.focus.handTo(messageId, control)
}
