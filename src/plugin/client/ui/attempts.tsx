import { useState, type ReactNode } from 'react'
import { Guard } from '../dsh/guard.tsx'
import type { SessionProps } from '../dsh/types.ts'
import { useObserved } from '../state/store.ts'
import { AttemptList } from './attempt-list.tsx'
import { AttemptSwitcher, SetAsideLine } from './attempt-switcher.tsx'
import type { MessageProps } from './row-kit.ts'

/** The arrows of a prompt that has other attempts, and what they open under its row. */
export function useAttempts(
  message: MessageProps,
  useSession: SessionProps['useSession'],
): { switcher?: ReactNode; list?: ReactNode } {
  const { kit, sessionId, messageId } = message
  const view = useObserved(kit.views.of(sessionId))
  const siblings = view?.attempts.find((place) => place.messageId === messageId)?.siblings
  const [isListed, setListed] = useState(false)
  if (!siblings) return {}
  const props = { ...message, siblings, isListed, setListed }
  const list = (
    <>
      <SetAsideLine {...props} />
      {isListed && (
        <Guard seam="messageRows">
          <AttemptList {...message} useSession={useSession} onClose={() => setListed(false)} />
        </Guard>
      )}
    </>
  )
  return { switcher: <AttemptSwitcher {...props} />, list }
}
