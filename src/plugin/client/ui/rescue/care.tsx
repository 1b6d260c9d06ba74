/** One stored session: what is wrong with it, what a repair would change, and what can be done. */
import { useState, type ReactNode } from 'react'
import { ROUTES, type ReadMessage } from '../../../protocol.ts'
import type { Checkup } from '../../../rescue-protocol.ts'
import { Button } from '../../dsh/components.tsx'
import { FIX_WORDS } from '../../locale/rescue.ts'
import { explain } from '../../locale/words.ts'
import { useAnswer } from '../../state/answer.ts'
import { fetchBytes, type ApiFailure } from '../../state/api.ts'
import type { Kit } from '../../state/kit.ts'
import { canRepair, type Patient } from '../../state/rescues.ts'
import { onFirstClick } from '../action.tsx'
import { saveFile } from '../save-file.ts'
import { Messages, Unanswered } from '../transcript.tsx'

interface Props {
  readonly kit: Kit
  readonly checkup: Checkup
}

export function Care({ kit, checkup, patient }: Props & { patient: Patient }): ReactNode {
  const { t, rescues } = kit
  const { sessionId, troubles, fixes, blocked, opens } = checkup
  const [isReading, setReading] = useState(false)
  const [downloadFailure, setDownloadFailure] = useState<ApiFailure>()
  const download = async (): Promise<void> => {
    const page = await fetchBytes(ROUTES.export, { sessionId })
    setDownloadFailure(page.ok ? undefined : page.error)
    if (page.ok) saveFile(`${sessionId}.html`, page.value)
  }
  const failure = patient.failure ?? downloadFailure
  return (
    <div className="dsh-recall-care" aria-busy={patient.isBusy}>
      <p>
        {troubles.length > 0
          ? troubles.map((trouble) => t(`trouble.${trouble}`)).join(' ')
          : t('rescue.unexplained')}
      </p>
      {fixes.length > 0 ? (
        <Changes kit={kit} checkup={checkup} />
      ) : (
        <p>{t(opens && troubles.length > 0 ? 'rescue.openIt' : 'rescue.beyondRepair')}</p>
      )}
      {fixes.length > 0 && blocked && <p>{t(`refused.${blocked}`)}</p>}
      <Failure kit={kit} failure={failure} />
      <div className="dsh-recall-actions">
        {canRepair(checkup) && (
          <Button
            variant="primary"
            size="sm"
            aria-disabled={patient.isBusy || undefined}
            onClick={onFirstClick(() => void rescues.repair(sessionId))}
          >
            {t(patient.isBusy ? 'rescue.repairing' : 'rescue.repair')}
          </Button>
        )}
        <Button variant="outline" size="sm" aria-expanded={isReading} onClick={() => setReading(!isReading)}>
          {t('rescue.read')}
        </Button>
        <Button variant="outline" size="sm" onClick={() => void download()}>
          {t('rescue.download')}
        </Button>
      </div>
      {isReading && <Salvage kit={kit} checkup={checkup} />}
      <Details kit={kit} checkup={checkup} />
    </div>
  )
}

/** A failed write gives the system's own reason too, such as a full disk. */
export function Failure({
  kit: { t, text },
  failure,
}: {
  kit: Kit
  failure: ApiFailure | undefined
}): ReactNode {
  if (!failure) return null
  const isOfDisk =
    failure.code === 'log-unreadable' ||
    (failure.code === 'repair-refused' && failure.details.reason === 'write-failed')
  return (
    <p role="alert" className="dsh-recall-alert">
      {t(...explain(failure))} {isOfDisk && text.masked(failure.message)}
    </p>
  )
}

function Changes({ kit: { t }, checkup: { fixes } }: Props): ReactNode {
  const counts = new Map<string, number>()
  for (const { kind, count } of fixes) {
    const words = t(FIX_WORDS.get(kind) ?? 'fix.values')
    counts.set(words, (counts.get(words) ?? 0) + count)
  }
  return (
    <section>
      <h4>{t('rescue.changes')}</h4>
      <ul>
        {[...counts].map(([words, count]) => (
          <li key={words}>
            {words}
            {count > 1 && <span className="dsh-recall-aside"> × {count}</span>}
          </li>
        ))}
      </ul>
      <p className="dsh-recall-aside">{t('rescue.promise')}</p>
    </section>
  )
}

function Salvage({ kit, checkup: { sessionId } }: Props): ReactNode {
  const answer = useAnswer<readonly ReadMessage[]>(ROUTES.salvage, { sessionId })
  if (!answer?.ok) return <Unanswered kit={kit} answer={answer} />
  if (answer.value.length === 0) return <p className="dsh-recall-status">{kit.t('rescue.nothingLeft')}</p>
  return <Messages kit={kit} messages={answer.value} label={kit.t('rescue.left')} />
}

/** For whoever is asked for help. These lines quote the log, and are in English. */
function Details({ kit: { t, text }, checkup: { problems } }: Props): ReactNode {
  if (problems.length === 0) return null
  return (
    <details>
      <summary>{t('rescue.details')}</summary>
      <pre lang="en">{text.masked(problems.join('\n'))}</pre>
    </details>
  )
}
