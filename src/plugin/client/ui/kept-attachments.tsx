/** What an edited message is sent with again. */
import { FileTypeIcon } from '../dsh/components.tsx'
import { useEffect, useState, type ReactNode } from 'react'
import { nameOf, type Attachment } from '../dsh/attachments.ts'
import type { Edit } from '../state/edits.ts'
import type { Kit } from '../state/kit.ts'

export function KeptAttachments({ kit, edit }: { kit: Kit; edit: Edit }): ReactNode {
  const { sessionId, attachments } = edit
  if (attachments.length === 0) return null
  return (
    <ul className="dsh-recall-editor-attachments" aria-label={kit.t('editor.attachments')}>
      {attachments.map((attachment, index) => (
        <li key={index}>
          <Tile kit={kit} sessionId={sessionId} attachment={attachment} />
        </li>
      ))}
    </ul>
  )
}

/** A file shows its name, and so does an image that has not been read. */
function Tile(props: { kit: Kit; sessionId: string; attachment: Attachment }): ReactNode {
  const { kit, sessionId, attachment } = props
  const name = kit.text.masked(nameOf(attachment))
  const [url, setUrl] = useState<string>()
  useEffect(() => {
    if (attachment.type !== 'image') return undefined
    const made = kit.drafts.read(sessionId, attachment).then(
      (file) => URL.createObjectURL(file),
      () => undefined,
    )
    void made.then(setUrl)
    return () => void made.then((it) => it && URL.revokeObjectURL(it))
  }, [kit.drafts, sessionId, attachment])
  if (url) return <img src={url} alt={name} title={name} />
  return (
    <div title={name}>
      <FileTypeIcon path={name} />
      <span>{name}</span>
    </div>
  )
}
