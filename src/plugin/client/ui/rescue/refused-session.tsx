/** The card above the composer of a session that DSH would not open. */
import { useEffect, type ReactNode } from 'react'
import type { SessionProps } from '../../dsh/types.ts'
import type { Kit } from '../../state/kit.ts'
import type { Patient } from '../../state/rescues.ts'
import { useObserved } from '../../state/store.ts'
import { Care, Failure } from './care.tsx'

export function RefusedSession({ kit, sessionId, useSession }: SessionProps & { kit: Kit }): ReactNode {
  const isRefused = useSession(({ openState }) => openState === 'error')
  return isRefused && <Card key={sessionId} kit={kit} sessionId={sessionId} />
}

function Card({ kit, sessionId }: { kit: Kit; sessionId: string }): ReactNode {
  const { t, rescues } = kit
  useEffect(() => void rescues.check(sessionId), [rescues, sessionId])
  const patient = useObserved(rescues.patients).get(sessionId) ?? {}
  const { checkup, failure, needsRestart } = patient
  // The page also fails to open a session when DSH is away or the session is deleted, and says so itself.
  if (!checkup && (failure?.code === 'unreachable' || failure?.code === 'session-not-found')) return null
  const isRepaired = checkup?.opens && needsRestart !== undefined
  return (
    <section
      className="dsh-recall-rescue dsh-recall-rescue-dock"
      aria-label={t('rescue.heading')}
      aria-live="polite"
    >
      <h3>{t(isRepaired ? 'rescue.repaired' : 'rescue.heading')}</h3>
      <Body kit={kit} patient={patient} />
    </section>
  )
}

function Body({ kit, patient }: { kit: Kit; patient: Patient }): ReactNode {
  const { checkup, failure, needsRestart } = patient
  if (needsRestart !== undefined && checkup?.opens !== false)
    return <p>{kit.t(needsRestart ? 'rescue.restart' : 'rescue.reload')}</p>
  if (checkup) return <Care kit={kit} checkup={checkup} patient={patient} />
  if (failure) return <Failure kit={kit} failure={failure} />
  return <p className="dsh-recall-aside">{kit.t('rescue.checking')}</p>
}
