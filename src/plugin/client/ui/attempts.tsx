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
  // After a switch, the row of the attempt that has gone stays until the new one is loaded. It keeps the arrows so long.
  const place = view?.attempts.find(({ siblings }) => siblings.includes(messageId))
  const [isListed, setListed] = useState(false)
  if (!place) return {}
  const props = { ...message, siblings: place.siblings, current: place.messageId, isListed, setListed }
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
