/** The row at the place of a recall, until something is sent there. */
import { useState, type ReactNode } from 'react'
import type { RowProps } from '../dsh/types.ts'
import { LinkButton } from '../link-button.tsx'
import { counted } from '../locale/words.ts'
import type { ViewNotice } from '../../../conversation/view.ts'
import { onFirstClick, ShowButton, UnlessSubagent } from './action.tsx'
import { RecallIcon } from './icons.tsx'
import type { RowKit } from './row-kit.ts'
import { Transcript } from './transcript.tsx'

export function NoticeRow({ kit, ...row }: RowProps<ViewNotice> & { kit: RowKit }): ReactNode {
  const { t, flow, focus } = kit
  const { sessionId } = row
  const { boundary, messageId, turns } = row.node.data
  const [isShown, setShown] = useState(false)
  const undo = async (): Promise<void> => {
    if ((await flow.undo({ sessionId, boundary })) && messageId !== null) focus.handTo(messageId, 'recall')
  }
  return (
    <div className="dsh-recall-notice" role="group" aria-label={t('notice.title')}>
      <div className="dsh-recall-notice-line">
        <RecallIcon size={14} />
        <span className="dsh-recall-notice-title">{t('notice.title')}</span>
        {turns > 0 && <span className="dsh-recall-notice-count">{t(...counted('rows.turns', turns))}</span>}
        <span className="dsh-recall-notice-actions">
          <ShowButton t={t} isShown={isShown} setShown={setShown} />
          <LinkButton onClick={onFirstClick(() => kit.viewer.showChanges({ sessionId, boundary }))}>
            {t('changes.title')}
          </LinkButton>
          <UnlessSubagent {...row}>
            <LinkButton onClick={onFirstClick(() => void undo())}>{t('notice.undo')}</LinkButton>
          </UnlessSubagent>
        </span>
      </div>
      {isShown && <Transcript kit={kit} of={{ sessionId, boundary }} />}
    </div>
  )
}
