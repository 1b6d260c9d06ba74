/** Under the error of the newest turn: its likely cause, and the smallest cure. */
import { useState, type FunctionComponent, type ReactNode } from 'react'
import type { ContextItem } from '../../../../conversation/context.ts'
import type { Cause } from '../../../../conversation/diagnosis.ts'
import { ROUTES } from '../../../protocol.ts'
import type { TurnDiagnosis } from '../../../rescue-protocol.ts'
import { Button } from '../../dsh/components.tsx'
import { Guard } from '../../dsh/guard.tsx'
import type { RowProps } from '../../dsh/types.ts'
import { useAnswer } from '../../state/answer.ts'
import type { Kit } from '../../state/kit.ts'
import { useObserved } from '../../state/store.ts'
import { onFirstClick, UnlessSubagent } from '../action.tsx'

export type FailedTurnProps = RowProps<{ readonly turn: number }>

/** One failure is evidence enough for these. For the others, DSH's own error says all that is known until a second. */
const CLEAR_AT_ONCE: readonly Cause[] = [
  'lost-image',
  'refused-image',
  'bad-call',
  'malformed-message',
  'too-long',
  'lost-folder',
]

export function failedTurnRow(
  kit: Kit,
  Shipped: FunctionComponent<FailedTurnProps>,
): FunctionComponent<FailedTurnProps> {
  return (props) => (
    <>
      <Shipped {...props} />
      <Guard seam="failedTurnRows">
        <UnlessSubagent {...props}>
          <Help kit={kit} row={props} />
        </UnlessSubagent>
      </Guard>
    </>
  )
}

function Help({ kit, row: { sessionId, node, useSession } }: { kit: Kit; row: FailedTurnProps }): ReactNode {
  const { t, flow, views } = kit
  const isRunning = useSession(({ running }) => running)
  const eventCount = useObserved(views.of(sessionId))?.eventCount
  const answer = useAnswer<TurnDiagnosis | null>(
    ROUTES.diagnose,
    { sessionId },
    `${isRunning} ${isRunning || eventCount}`,
  )
  const [isDropped, setDropped] = useState(false)
  const diagnosis = answer?.ok ? answer.value : undefined
  if (isRunning) return null
  if (isDropped)
    return (
      <p role="status" className="dsh-recall-status dsh-recall-cured">
        {t('stuck.dropped')}
      </p>
    )
  if (diagnosis?.turn !== node.data.turn) return null
  const { cause, failedTurns, suspects, cure, retry } = diagnosis
  if (failedTurns < 2 && !CLEAR_AT_ONCE.includes(cause)) return null

  const dropAndRetry = async (): Promise<void> => {
    const items = suspects.map(({ messageId, attachment }) => ({ messageId, attachment }))
    if (!(await flow.drop(sessionId, items))) return
    if (retry === undefined || !(await flow.regenerate({ sessionId, messageId: retry }))) setDropped(true)
  }
  const [first] = suspects
  return (
    <section className="dsh-recall-rescue dsh-recall-stuck" aria-label={t('stuck.heading')}>
      <p>{t(`cause.${cause}`)}</p>
      <ul>
        {suspects.map((suspect) => (
          <Suspect key={`${suspect.seq} ${suspect.attachment}`} kit={kit} suspect={suspect} />
        ))}
      </ul>
      {cure === 'drop' && (
        <div className="dsh-recall-actions">
          <Button variant="primary" size="sm" onClick={onFirstClick(() => void dropAndRetry())}>
            {t(retry === undefined ? 'confirm.drop' : 'stuck.dropAndRetry')}
          </Button>
          <span className="dsh-recall-aside">{t('stuck.dropHint')}</span>
        </div>
      )}
      {cure === 'recall' && first && (
        <div className="dsh-recall-actions">
          <Button
            variant="primary"
            size="sm"
            onClick={onFirstClick(() => void flow.recall({ sessionId, messageId: first.messageId }))}
          >
            {t('stuck.recall')}
          </Button>
        </div>
      )}
    </section>
  )
}

function Suspect({
  kit: { t, text },
  suspect: { kind, tool = '', text: words },
}: {
  kit: Kit
  suspect: ContextItem
}): ReactNode {
  return (
    <li>
      <span className="dsh-recall-aside">{t(`stuck.${kind}`, { tool })}</span> {text.plain(words)}
    </li>
  )
}
