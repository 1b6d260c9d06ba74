import type { ReactNode } from 'react'
import { Modal } from '../dsh/components.tsx'
import type { Kit } from '../state/kit.ts'
import { useDialogFocus } from './dialog-focus.ts'

interface Props {
  readonly kit: Kit
  readonly title: string
  /** What it shows, for the style sheet. */
  readonly pane: string
  readonly actions?: ReactNode
  readonly children: ReactNode
}

/** A large dialog for reading. */
export function ViewerWindow({ kit: { t, viewer }, title, pane, actions, children }: Props): ReactNode {
  const content = useDialogFocus()
  return (
    <Modal
      open
      onClose={() => viewer.close()}
      title={title}
      closeLabel={t('action.close')}
      className={`dsh-recall-viewer dsh-recall-viewer-${pane}`}
      contentClassName="dsh-recall-viewer-content"
    >
      <div ref={content} className="dsh-recall-viewer-body">
        {children}
        {actions && <div className="dsh-recall-viewer-actions">{actions}</div>}
      </div>
    </Modal>
  )
}
