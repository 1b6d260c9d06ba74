/** How each use that the plugin makes of DSH stands, in the host and in this page. */
import type { ReactNode } from 'react'
import { ROUTES, type SeamStatus, type Status } from '../../../protocol.ts'
import { SEAMS, seamStates, type SeamName, type SeamStates } from '../../dsh/seams.ts'
import { counted } from '../../locale/words.ts'
import { useAnswer } from '../../state/answer.ts'
import type { Kit } from '../../state/kit.ts'
import { useObserved } from '../../state/store.ts'
import { Unanswered } from '../transcript.tsx'

type Row = Pick<SeamStatus, 'seam' | 'state' | 'reason'>

export function SeamList({ kit }: { kit: Kit }): ReactNode {
  const { t } = kit
  const status = useAnswer<Status>(ROUTES.status, {})
  const rows = [...(status?.ok ? status.value.seams : []), ...pageRows(useObserved(seamStates))]
  const broken = rows.filter(({ state }) => state === 'failed' || state === 'missing')
  return (
    <section aria-label={t('seams.heading')}>
      <h3>{t('seams.heading')}</h3>
      {status?.ok ? (
        <p>
          {status.value.dsh && `DSH ${status.value.dsh} · `}
          {t(...(broken.length > 0 ? counted('seams.broken', broken.length) : (['seams.allWork'] as const)))}
        </p>
      ) : (
        <Unanswered kit={kit} answer={status} />
      )}
      <Rows kit={kit} rows={broken} />
      <details>
        <summary>{t('seams.all', { count: rows.length })}</summary>
        <Rows kit={kit} rows={rows} />
      </details>
    </section>
  )
}

/** In the host's terms. A part that only some versions of DSH have, and whose loss needs no warning, is not offered. */
function pageRows(states: SeamStates): Row[] {
  return (Object.keys(SEAMS) as SeamName[]).map((name) => {
    const found = states[name]
    const seam = `page: ${name}`
    if (found?.state === 'missing') return { seam, state: 'loss' in SEAMS[name] ? 'missing' : 'not-offered' }
    return found?.state === 'failed' ? { seam, ...found } : { seam, state: found ? 'ok' : 'unknown' }
  })
}

function Rows({ kit: { t, text }, rows }: { kit: Kit; rows: readonly Row[] }): ReactNode {
  return (
    <ul className="dsh-recall-seams">
      {rows.map(({ seam, state, reason }, index) => (
        <li key={index}>
          <code>{seam}</code>
          <span data-state={state}>{t(`seams.${state}`)}</span>
          {reason && <small lang="en">{text.masked(reason)}</small>}
        </li>
      ))}
    </ul>
  )
}
