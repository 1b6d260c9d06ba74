import { Button, Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactNode } from 'react'
import { useDialogFocus } from './dialog-focus.ts'
import type { Question } from '../state/flow.ts'
import type { Kit } from '../state/kit.ts'
import { Scope } from './scope.tsx'
import { useObserved } from '../state/store.ts'
import { explain, type Word } from '../locale/words.ts'

export function Dialog({ kit }: { kit: Kit }): ReactNode {
  const question = useObserved(kit.flow.question)
  return question && <OpenDialog kit={kit} question={question} />
}

function OpenDialog({ kit: { t, flow }, question }: { kit: Kit; question: Question }): ReactNode {
  const { request, preview, problem, changed, writing } = question
  const isReady = preview !== undefined && !writing
  const content = useDialogFocus(preview !== undefined)
  const close = (): void => flow.close()
  return (
    <Modal
      open
      onClose={close}
      title={t(request.undo ? 'dialog.undo' : 'dialog.recall')}
      closeLabel={t('action.close')}
      className="dsh-recall-dialog"
      contentClassName="dsh-recall-dialog-content"
      footer={
        <>
          <Button variant="outline" onClick={close}>
            {t('action.cancel')}
          </Button>
          {/* While writing it keeps the focus, which `disabled` would drop. */}
          <Button
            variant="primary"
            disabled={preview === undefined}
            aria-disabled={!isReady || undefined}
            onClick={() => void flow.confirm()}
          >
            {t(confirmation(question))}
          </Button>
        </>
      }
    >
      <div ref={content} className="dsh-recall-scope" aria-live="polite">
        {problem && <Alert>{t(...explain(problem))}</Alert>}
        {changed && !problem && <Alert>{t('dialog.changed')}</Alert>}
        {preview && <Scope t={t} preview={preview} />}
        {!preview && !problem && <p className="dsh-recall-aside">{t('dialog.loading')}</p>}
      </div>
    </Modal>
  )
}

function Alert({ children }: { children: string }): ReactNode {
  return (
    <p role="alert" className="dsh-recall-alert">
      {children}
    </p>
  )
}

function confirmation({ request, preview }: Question): Word {
  if (preview?.running) return request.undo ? 'action.stopAndUndo' : 'action.stopAndRecall'
  return request.undo ? 'action.undo' : 'action.recall'
}
