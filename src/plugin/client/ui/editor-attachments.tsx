/** What an edited message is sent with: the attachments that it had, less those removed, and the files added. */
import type { ReactNode } from 'react'
import type { Attachment } from '../dsh/attachments.ts'
import { FileTypeIcon } from '../dsh/components.tsx'
import { CloseIcon } from '../dsh/icons.ts'
import { keptAttachments, type UnsentEdit } from '../state/edits.ts'
import type { Kit } from '../state/kit.ts'
import { onFirstClick } from './action.tsx'
import { AttachmentImage, shownNameOf } from './attachment-image.tsx'

interface Props {
  readonly kit: Kit
  readonly edit: UnsentEdit
  /** The button that was pressed is gone then, and the focus needs a new place. */
  readonly onRemoved: () => void
}

export function EditorAttachments({ kit, edit, onRemoved }: Props): ReactNode {
  const { edits } = kit
  const tile = (key: string, source: Attachment | File, remove: () => unknown): ReactNode => (
    <Tile
      key={key}
      kit={kit}
      sessionId={edit.sessionId}
      source={source}
      onRemove={() => {
        if (!edit.isSending) remove()
        onRemoved()
      }}
    />
  )
  const tiles = [
    ...keptAttachments(edit).map(([index, attachment]) =>
      tile(`kept ${index}`, attachment, () => edits.removeAttachment(edit, index)),
    ),
    ...edit.added.map((file, index) =>
      tile(`added ${index}`, file, () => edits.setAdded(edit, edit.added.toSpliced(index, 1))),
    ),
  ]
  if (tiles.length === 0) return null
  return (
    <ul className="dsh-recall-editor-attachments" aria-label={kit.t('editor.attachments')}>
      {tiles}
    </ul>
  )
}

/** A file shows its name, and so does an image that has not been read or cannot be drawn. */
function Tile(props: {
  kit: Kit
  sessionId: string
  source: Attachment | File
  onRemove: () => void
}): ReactNode {
  const { kit, sessionId, source, onRemove } = props
  const name = shownNameOf(kit, source)
  return (
    <li>
      <AttachmentImage kit={kit} sessionId={sessionId} source={source}>
        <div title={name}>
          <FileTypeIcon path={name} />
          <span>{name}</span>
        </div>
      </AttachmentImage>
      <button type="button" aria-label={kit.t('editor.remove', { name })} onClick={onFirstClick(onRemove)}>
        <CloseIcon />
      </button>
    </li>
  )
}
