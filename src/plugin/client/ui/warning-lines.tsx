import { useEffect, type ReactNode } from 'react'
import { LinkButton } from '../link-button.tsx'
import type { Kit } from '../state/kit.ts'
import { useObserved } from '../state/store.ts'

/** Unlike DSH's toasts these stay while they hold: each tells of something that was not done. */
export function WarningLines({
  kit: { t, text, warnings, drafts },
  sessionId,
}: {
  kit: Kit
  sessionId: string
}): ReactNode {
  useEffect(() => drafts.visit(sessionId), [drafts, sessionId])
  return useObserved(warnings.store)
    .filter((warning) => (warning.sessionId ?? sessionId) === sessionId)
    .map((warning, index) => (
      <div key={index} role="alert" className="dsh-recall-warning">
        <span>{text.masked(t(...warning.phrase))}</span>
        <LinkButton onClick={() => warnings.remove((it) => it === warning)}>{t('action.dismiss')}</LinkButton>
      </div>
    ))
}
