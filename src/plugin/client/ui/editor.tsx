/** Edits a message in the place of its bubble. */
import { Button } from '../dsh/components.tsx'
import {
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useSyncExternalStore,
  type KeyboardEvent,
  type ReactNode,
} from 'react'
import { canSend, runsOf, type Edit } from '../state/edits.ts'
import type { MessageAddress } from '../state/intent.ts'
import type { Kit } from '../state/kit.ts'
import { KeptAttachments } from './kept-attachments.tsx'
import { dropRepeatClicks } from './repeat-clicks.ts'

/**
 * Safari reports the end of an input method's composition just before the key that ended it. Only this key code shows
 * that the key belonged to the input method.
 */
const INPUT_METHOD_KEY = 229

export function useIsEditing({ edits }: Kit, sessionId: string, messageId: string): boolean {
  return useSyncExternalStore(edits.store.subscribe, () => edits.find({ sessionId, messageId }) !== undefined)
}

export function Editor({ kit, sessionId, messageId }: MessageAddress & { kit: Kit }): ReactNode {
  const { edits } = kit
  const edit = useSyncExternalStore(edits.store.subscribe, () => edits.find({ sessionId, messageId }))
  useEffect(() => () => void edits.rescue({ sessionId, messageId }), [edits, sessionId, messageId])
  return edit && <OpenEditor kit={kit} edit={edit} />
}

function OpenEditor({ kit, edit }: { kit: Kit; edit: Edit }): ReactNode {
  const { t, edits } = kit
  const form = useRef<HTMLDivElement>(null)
  const hint = useId()
  useLayoutEffect(() => {
    takeFocus(form.current!)
    dropRepeatClicks()
    return dropRepeatClicks
  }, [])

  const cancel = (): void => {
    if (!edit.isSending) edits.close(edit)
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, shiftKey, repeat, target } = event
    if (event.nativeEvent.isComposing || event.keyCode === INPUT_METHOD_KEY) return
    const sends = key === 'Enter' && !shiftKey && target instanceof HTMLTextAreaElement
    if (!sends && key !== 'Escape') return
    // This also keeps Escape from counting towards DSH's shortcut that stops a turn.
    event.preventDefault()
    if (repeat) return
    if (sends) void edits.send(edit)
    else cancel()
  }

  return (
    <div ref={form} className="dsh-recall-editor" aria-busy={edit.isSending} onKeyDown={onKeyDown}>
      <KeptAttachments kit={kit} edit={edit} />
      <div className="dsh-recall-editor-scroll">
        {/* A textarea can neither grow nor mark a reference. A copy of its text behind it does both. */}
        <div className="dsh-recall-editor-copy" aria-hidden>
          {runsOf(edit).map((run, index) => (index % 2 === 0 ? run : <mark key={index}>{run}</mark>))}
          {'\n'}
        </div>
        <textarea
          rows={1}
          aria-label={t('editor.label')}
          aria-describedby={hint}
          value={edit.text}
          readOnly={edit.isSending}
          onChange={({ target }) => edits.type(edit, target.value)}
        />
      </div>
      <div className="dsh-recall-editor-footer">
        <span id={hint}>{t('editor.hint')}</span>
        <Button variant="outline" size="sm" aria-disabled={edit.isSending || undefined} onClick={cancel}>
          {t('action.cancel')}
        </Button>
        <Button
          variant="primary"
          size="sm"
          aria-disabled={!canSend(edit) || undefined}
          onClick={() => void edits.send(edit)}
        >
          {t('confirm.edit')}
        </Button>
      </div>
    </div>
  )
}

/** With the caret at the end of the text, and in view. */
function takeFocus(form: HTMLElement): void {
  const field = form.querySelector('textarea')!
  field.focus({ preventScroll: true })
  field.setSelectionRange(field.value.length, field.value.length)
  field.parentElement!.scrollTop = field.offsetHeight
  form.scrollIntoView({ block: 'nearest' })
}
