import { Button, Modal } from '../dsh/components.tsx'
import { useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { explain, type Word } from '../locale/words.ts'
import type { ApiFailure } from '../state/api.ts'
import type { Question } from '../state/flow.ts'
import type { Kit } from '../state/kit.ts'
import { useObserved } from '../state/store.ts'
import { useDialogFocus } from './dialog-focus.ts'
import { dropRepeatClicks } from './repeat-clicks.ts'
import { Scope } from './scope.tsx'

/** Asking again would get the same answer. */
const FINAL: readonly ApiFailure['code'][] = [
  'recall-rejected',
  'message-not-found',
  'session-not-found',
  'subagent-owned',
]

export function Dialog({ kit }: { kit: Kit }): ReactNode {
  const question = useObserved(kit.flow.question)
  return question && <OpenDialog kit={kit} question={question} />
}

function OpenDialog({ kit, question }: { kit: Kit; question: Question }): ReactNode {
  const { t, flow } = kit
  const { stage, intent } = question
  const [stopWork, setStopWork] = useState(false)
  const content = useDialogFocus()
  useLayoutEffect(() => {
    dropRepeatClicks()
    return dropRepeatClicks
  }, [])
  const isFinal = stage === 'failed' && FINAL.includes(question.problem.code)
  const cancel = (): void => flow.cancel()
  return (
    <Modal
      open
      onClose={cancel}
      title={t(`dialog.${intent.action}`)}
      closeLabel={t('action.close')}
      className={`dsh-recall-dialog dsh-recall-dialog-${stage}`}
      contentClassName="dsh-recall-dialog-content"
      // `disabled` would drop the focus, and the next Enter would go elsewhere.
      footer={
        <>
          <Button variant="outline" aria-disabled={stage === 'writing' || undefined} onClick={cancel}>
            {t(stage === 'failed' ? 'action.dismiss' : 'action.cancel')}
          </Button>
          {!isFinal && (
            <Button
              variant="primary"
              aria-disabled={stage === 'loading' || stage === 'writing' || undefined}
              onClick={() => void flow.confirm(stopWork)}
            >
              {t(confirmation(question))}
            </Button>
          )}
        </>
      }
    >
      <div ref={content} className="dsh-recall-scope" aria-live="polite" aria-busy={stage === 'writing'}>
        {stage === 'loading' && <p className="dsh-recall-aside">{t('dialog.loading')}</p>}
        {stage === 'failed' && <Alert>{t(...explain(question.problem))}</Alert>}
        {stage === 'asking' && question.changed && <Alert>{t('dialog.changed')}</Alert>}
        {'preview' in question && (
          <Scope kit={kit} intent={intent} preview={question.preview} stopWork={[stopWork, setStopWork]} />
        )}
      </div>
    </Modal>
  )
}

/** An error line that scrolls itself into view, since in a long dialog it could be off the screen. */
function Alert({ children }: { children: string }): ReactNode {
  const line = useRef<HTMLParagraphElement>(null)
  useLayoutEffect(() => {
    line.current?.scrollIntoView({ block: 'nearest' })
  }, [])
  return (
    <p ref={line} role="alert" className="dsh-recall-alert">
      {children}
    </p>
  )
}

function confirmation(question: Question): Word {
  if (question.stage === 'failed') return 'action.retry'
  const stops = 'preview' in question && question.preview.running
  return `${stops ? 'stopAnd' : 'confirm'}.${question.intent.action}`
}
