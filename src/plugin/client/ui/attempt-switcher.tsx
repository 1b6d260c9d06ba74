/** ‹ 2 / 3 › under a message that has other attempts. */
import type { ReactNode } from 'react'
import { NextIcon, PreviousIcon } from '../dsh/icons.ts'
import type { Control } from '../state/focus.ts'
import { Action, onEscape, onFirstClick } from './action.tsx'
import type { MessageProps } from './row-kit.ts'

interface Props extends MessageProps {
  /** The ids of all attempts at this point, oldest first. */
  readonly siblings: readonly string[]
  readonly isListed: boolean
  readonly setListed: (isListed: boolean) => void
}

export function AttemptSwitcher({
  kit,
  sessionId,
  messageId,
  siblings,
  isListed,
  setListed,
}: Props): ReactNode {
  const { t, focus } = kit
  const index = siblings.indexOf(messageId)
  const arrow = (control: Control, other: string | undefined) => ({
    buttonRef: focus.useHeir(messageId, control),
    onPress:
      other === undefined ? undefined : () => void switchTo({ kit, sessionId, messageId: other }, control),
  })
  const label = t('attempts.position', { number: index + 1, count: siblings.length })
  return (
    <span className="dsh-recall-switcher" role="group" aria-label={label}>
      <Action label={t('attempts.previous')} {...arrow('previous', siblings[index - 1])}>
        <PreviousIcon />
      </Action>
      <button
        ref={focus.useHeir(messageId, 'count')}
        type="button"
        className="dsh-recall-link"
        aria-expanded={isListed}
        onClick={onFirstClick(() => setListed(!isListed))}
        onKeyDown={isListed ? onEscape(() => setListed(false)) : undefined}
      >
        {`${index + 1} / ${siblings.length}`}
      </button>
      <Action label={t('attempts.next')} {...arrow('next', siblings[index + 1])}>
        <NextIcon />
      </Action>
    </span>
  )
}

/** The focus goes to `control` in the row of the attempt that comes. */
export async function switchTo({ kit, sessionId, messageId }: MessageProps, control: Control): Promise<void> {
  if (await kit.flow.switchTo({ sessionId, messageId })) kit.focus.handTo(messageId, control)
}
