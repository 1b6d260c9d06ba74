/** The plugin's own page: the sessions that need help, the repairs that can be taken back, and the seams. */
import { useEffect, useState, type ReactNode } from 'react'
import type { Checkup } from '../../../rescue-protocol.ts'
import { Button } from '../../dsh/components.tsx'
import { counted, explain } from '../../locale/words.ts'
import type { Kit } from '../../state/kit.ts'
import { canRepair, type Patient } from '../../state/rescues.ts'
import { useObserved } from '../../state/store.ts'
import { onFirstClick } from '../action.tsx'
import { Care, Failure } from './care.tsx'
import { SeamList } from './seam-list.tsx'

type Checked = Patient & { readonly checkup: Checkup }

export function HomePage({ kit }: { kit: Kit }): ReactNode {
  const { t, text, rescues } = kit
  useEffect(() => {
    void rescues.checkAll()
    // A repair goes on without its page. A check is of no use then.
    return () => {
      if (rescues.round.getSnapshot()?.task === 'check') rescues.stop()
    }
  }, [rescues])
  const stored = useObserved(rescues.stored)
  const patients = useObserved(rescues.patients)
  const listed = (stored?.ok ? stored.value.sessionIds : []).map((id) => patients.get(id))
  const checked = listed
    .filter((patient): patient is Checked => patient?.checkup !== undefined)
    .sort(
      (a, b) =>
        Number(a.checkup.opens) - Number(b.checkup.opens) || b.checkup.updatedAt - a.checkup.updatedAt,
    )
  const ailing = checked.filter(({ checkup }) => checkup.troubles.length > 0)
  const repaired = checked.filter(({ checkup }) => checkup.canRestore)
  return (
    <div className="dsh-recall-rescue dsh-recall-home">
      <section aria-label={t('home.sessions')}>
        <h3>{t('home.sessions')}</h3>
        <Tally kit={kit} checked={checked} ailing={ailing} uncheckedCount={listed.length - checked.length} />
        {stored?.ok === false && (
          <p role="alert" className="dsh-recall-alert">
            {t(...explain(stored.error))}
          </p>
        )}
        {stored?.ok &&
          stored.value.problems.map((problem) => (
            <p key={problem} lang="en" className="dsh-recall-alert">
              {text.masked(problem)}
            </p>
          ))}
        {listed.some((patient) => patient?.needsRestart) && (
          <p role="alert" className="dsh-recall-alert">
            {t('rescue.restart')}
          </p>
        )}
        <ul className="dsh-recall-sessions">
          {ailing.map((patient) => (
            <Ailing key={patient.checkup.sessionId} kit={kit} patient={patient} />
          ))}
        </ul>
      </section>
      {repaired.length > 0 && (
        <section aria-label={t('home.repaired')}>
          <h3>{t('home.repaired')}</h3>
          <p className="dsh-recall-aside">{t('home.restoreHint')}</p>
          <ul className="dsh-recall-sessions">
            {repaired.map((patient) => (
              <Repaired key={patient.checkup.sessionId} kit={kit} patient={patient} />
            ))}
          </ul>
        </section>
      )}
      <SeamList kit={kit} />
    </div>
  )
}

interface TallyProps {
  readonly kit: Kit
  readonly checked: readonly Checked[]
  readonly ailing: readonly Checked[]
  readonly uncheckedCount: number
}

/** The progress of a round, or else what the last one found. */
function Tally({ kit: { t, rescues }, checked, ailing, uncheckedCount }: TallyProps): ReactNode {
  const round = useObserved(rescues.round)
  if (round) {
    const label = t(`home.${round.task}ing`, { ...round })
    return (
      <div className="dsh-recall-tally">
        <p>{label}</p>
        <progress aria-label={label} value={round.done} max={round.total || 1} />
        <Button variant="outline" size="sm" onClick={() => rescues.stop()}>
          {t('home.stop')}
        </Button>
      </div>
    )
  }
  const dueCount = ailing.filter(({ checkup }) => canRepair(checkup)).length
  return (
    <div className="dsh-recall-tally">
      <p role="status">
        {t(...counted('home.checked', checked.length))}{' '}
        {t(...(ailing.length > 0 ? counted('home.ailing', ailing.length) : (['home.allWell'] as const)))}
        {uncheckedCount > 0 && ` ${t('home.unchecked', { count: uncheckedCount })}`}
      </p>
      <Button variant="outline" size="sm" onClick={() => void rescues.checkAll()}>
        {t('home.checkAgain')}
      </Button>
      {dueCount > 0 && (
        <Button variant="primary" size="sm" onClick={onFirstClick(() => void rescues.repairAll())}>
          {t('home.repairAll', { count: dueCount })}
        </Button>
      )}
    </div>
  )
}

function Ailing({ kit, patient }: { kit: Kit; patient: Checked }): ReactNode {
  const { checkup } = patient
  const [isOpen, setOpen] = useState(false)
  return (
    <li>
      <button
        type="button"
        className="dsh-recall-session"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Name kit={kit} checkup={checkup} />
        <span data-state={checkup.opens ? 'warn' : 'error'}>
          {kit.t(checkup.opens ? 'home.harmed' : 'home.refused')}
        </span>
      </button>
      {isOpen ? (
        <Care kit={kit} checkup={checkup} patient={patient} />
      ) : (
        <Failure kit={kit} failure={patient.failure} />
      )}
    </li>
  )
}

function Repaired({ kit, patient: { checkup, isBusy, failure } }: { kit: Kit; patient: Checked }): ReactNode {
  const { t, rescues } = kit
  return (
    <li>
      <div className="dsh-recall-session">
        <Name kit={kit} checkup={checkup} />
        <Button
          variant="outline"
          size="sm"
          aria-disabled={isBusy || undefined}
          onClick={onFirstClick(() => void rescues.restore(checkup.sessionId))}
        >
          {t('home.restore')}
        </Button>
      </div>
      <Failure kit={kit} failure={failure} />
    </li>
  )
}

function Name({
  kit: { text },
  checkup: { title, sessionId, updatedAt },
}: {
  kit: Kit
  checkup: Checkup
}): ReactNode {
  return (
    <>
      <strong>{title ? text.plain(title) : sessionId}</strong>
      <time>
        {new Date(updatedAt).toLocaleDateString(document.documentElement.lang || undefined, {
          dateStyle: 'medium',
        })}
      </time>
    </>
  )
}
