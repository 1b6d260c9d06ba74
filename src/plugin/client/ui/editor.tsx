/** Edits a message in the place of its bubble. */
import { Button } from '../dsh/components.tsx'
import {
  useId,
  useLayoutEffect,
  useRef,
  useState,
  useSyncExternalStore,
  type KeyboardEvent,
  type ReactNode,
} from 'react'
import { AttachIcon } from '../dsh/icons.ts'
import { holdWhileTyping } from '../dsh/scroll.ts'
import { LinkButton } from '../link-button.tsx'
import { runsOf } from '../state/edit-text.ts'
import { canSend, MOST_ADDED_MIB, type UnsentEdit } from '../state/edits.ts'
import type { MessageAddress } from '../state/intent.ts'
import type { Kit } from '../state/kit.ts'
import { Action, onFirstClick } from './action.tsx'
import { EditorAttachments } from './editor-attachments.tsx'
import { dropRepeatClicks } from './repeat-clicks.ts'

/**
 * Safari reports the end of an input method's composition just before the key that ended it. Only this key code shows
 * that the key belonged to the input method.
 */
const INPUT_METHOD_KEY = 229

/** `left`: the editor is closed, and holds changes that have not been sent. */
export function useEditState({ edits }: Kit, message: MessageAddress): 'open' | 'left' | undefined {
  return useSyncExternalStore(edits.store.subscribe, () => {
    const edit = edits.find(message)
    return edit && (edit.isOpen ? 'open' : 'left')
  })
}

export function Editor({ kit, sessionId, messageId }: MessageAddress & { kit: Kit }): ReactNode {
  const { edits } = kit
  const edit = useSyncExternalStore(edits.store.subscribe, () => edits.find({ sessionId, messageId }))
  return edit && <OpenEditor kit={kit} edit={edit} />
}

/** Under a message whose editor was left with Escape. */
export function UnsentEditLine({
  kit: { t, edits },
  sessionId,
  messageId,
}: MessageAddress & { kit: Kit }): ReactNode {
  const message = { sessionId, messageId }
  const discard = (): void => {
    const edit = edits.find(message)
    if (edit) edits.discard(edit)
  }
  return (
    <p className="dsh-recall-under" role="status">
      {t('editor.unsent')}
      <LinkButton onClick={onFirstClick(() => void edits.open(message))}>{t('editor.continue')}</LinkButton>
      <LinkButton onClick={onFirstClick(discard)}>{t('editor.discard')}</LinkButton>
    </p>
  )
}

function OpenEditor({ kit, edit }: { kit: Kit; edit: UnsentEdit }): ReactNode {
  const { t, edits } = kit
  const form = useRef<HTMLDivElement>(null)
  const picker = useRef<HTMLInputElement>(null)
  const hint = useId()
  const [isTooLarge, setTooLarge] = useState(false)
  useLayoutEffect(() => {
    takeFocus(form.current!)
    dropRepeatClicks()
    return dropRepeatClicks
  }, [])
  useLayoutEffect(() => holdWhileTyping(form.current!), [])

  const cancel = (): void => {
    if (!edit.isSending) edits.discard(edit)
  }
  const focusField = (): void => form.current?.querySelector('textarea')?.focus()
  const add = (files: FileList | null): void => {
    if (files?.length && !edit.isSending) setTooLarge(!edits.setAdded(edit, [...edit.added, ...files]))
    focusField()
  }
  const lostNames = edit.addedNames.slice(edit.added.length)
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, shiftKey, repeat, target } = event
    if (event.nativeEvent.isComposing || event.keyCode === INPUT_METHOD_KEY) return
    const sends = key === 'Enter' && !shiftKey && target instanceof HTMLTextAreaElement
    if (!sends && key !== 'Escape') return
    // This also keeps Escape from counting towards DSH's shortcut that stops a turn.
    event.preventDefault()
    if (repeat) return
    if (sends) void edits.send(edit)
    else if (!edit.isSending) edits.leave(edit)
  }

  return (
    <div ref={form} className="dsh-recall-editor" aria-busy={edit.isSending} onKeyDown={onKeyDown}>
      <EditorAttachments kit={kit} edit={edit} onRemoved={focusField} />
      {isTooLarge && <p role="alert">{t('editor.tooLarge', { size: MOST_ADDED_MIB })}</p>}
      {lostNames.length > 0 && (
        <p role="alert">{kit.text.masked(t('editor.attachAgain', { names: lostNames.join(', ') }))}</p>
      )}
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
          // Text that is copied from a document often comes with a picture of itself, which nobody wants attached.
          onPaste={({ clipboardData }) =>
            clipboardData.getData('text/plain') === '' && add(clipboardData.files)
          }
        />
      </div>
      <div className="dsh-recall-editor-footer">
        <Action label={t('editor.attach')} onPress={() => picker.current?.click()}>
          <AttachIcon />
        </Action>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            add(target.files)
            // The same file can then be chosen again.
            target.value = ''
          }}
        />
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
