/** The attempts at one point of the conversation. Each can be opened and read without switching to it. */
import { Button } from '../dsh/components.tsx'
import { useState, type ReactNode } from 'react'
import { ROUTES, type ListedAttempt } from '../../protocol.ts'
import { NextIcon } from '../dsh/icons.ts'
import { reveal } from '../dsh/scroll.ts'
import type { SessionProps } from '../dsh/types.ts'
import { LinkButton } from '../link-button.tsx'
import { counted } from '../locale/words.ts'
import { useAnswer } from '../state/answer.ts'
import { useObserved } from '../state/store.ts'
import { onEscape, onFirstClick } from './action.tsx'
import { switchTo } from './attempt-switcher.tsx'
import { clockOf } from './facts.ts'
import type { MessageProps } from './row-kit.ts'
import { Transcript, Unanswered } from './transcript.tsx'

/** More than a line holds. A prompt can be a pasted file. */
const OPENING_LENGTH = 200

interface Props extends MessageProps, Pick<SessionProps, 'useSession'> {
  readonly onClose: () => void
}

export function AttemptList({ kit, sessionId, messageId, useSession, onClose }: Props): ReactNode {
  // The current attempt grows with each turn, and shrinks with a recall.
  const version = `${useSession((status) => status.running)} ${useObserved(kit.views.of(sessionId))?.eventCount}`
  const answer = useAnswer<readonly ListedAttempt[]>(ROUTES.attempts, { sessionId, messageId }, version)
  const [opened, setOpened] = useState<string>()
  const close = (): void => {
    onClose()
    kit.focus.handTo(messageId, 'count')
  }
  if (!answer?.ok)
    return (
      <div className="dsh-recall-attempts">
        <Unanswered kit={kit} answer={answer} />
      </div>
    )
  return (
    <ol
      ref={revealWithMessage}
      className="dsh-recall-attempts"
      aria-label={kit.t('attempts.list')}
      onKeyDown={onEscape(close)}
    >
      {answer.value.map((attempt, index) => {
        const address = { sessionId, messageId: attempt.messageId }
        const message = { kit, ...address }
        const isOpen = attempt.messageId === opened
        return (
          <li key={attempt.messageId}>
            <button
              type="button"
              className="dsh-recall-attempt"
              aria-expanded={isOpen}
              aria-current={attempt.current || undefined}
              onClick={onFirstClick(() => setOpened(isOpen ? undefined : attempt.messageId))}
            >
              <Summary kit={kit} attempt={attempt} number={index + 1} />
            </button>
            {isOpen && <Transcript kit={kit} of={address} version={version} />}
            {isOpen && (
              <div className="dsh-recall-attempt-footer">
                {!attempt.current && (
                  <Button
                    variant="outline"
                    size="sm"
                    onClick={onFirstClick(() => void switchTo(message, 'count'))}
                  >
                    {kit.t('attempts.switch')}
                  </Button>
                )}
                <LinkButton onClick={() => kit.viewer.showChanges(address)}>
                  {kit.t('changes.title')}
                </LinkButton>
                <LinkButton onClick={() => kit.viewer.showTree(address)}>{kit.t('tree.title')}</LinkButton>
              </div>
            )}
          </li>
        )
      })}
    </ol>
  )
}

/** The current attempt within the list, the message above the list, and the list itself if both do not fit. */
function revealWithMessage(list: HTMLElement | null): void {
  reveal(list?.querySelector('[aria-current]'), list?.closest('[data-chat-flow-kind]'), list)
}

function Summary({
  kit: { t, text },
  attempt,
  number,
}: Pick<Props, 'kit'> & { attempt: ListedAttempt; number: number }): ReactNode {
  return (
    <>
      <span className="dsh-recall-attempt-number">{number}</span>
      <span className="dsh-recall-attempt-words">
        {text.plain(attempt.text).slice(0, OPENING_LENGTH) || t('attempts.noText')}
      </span>
      <span className="dsh-recall-attempt-facts">
        {attempt.current && <span>{t('attempts.current')}</span>}
        {attempt.dropped && <span>{t('tree.dropped')}</span>}
        <time dateTime={new Date(attempt.time).toISOString()}>{clockOf(t, attempt.time)}</time>
        <span>{t(...counted('rows.turns', attempt.turns))}</span>
      </span>
      <NextIcon />
    </>
  )
}
