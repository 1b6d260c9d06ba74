import { useEffect, useState, type ReactNode } from 'react'
import { nameOf, type Attachment } from '../dsh/attachments.ts'
import type { Kit } from '../state/kit.ts'

interface Props {
  readonly kit: Kit
  readonly sessionId: string
  readonly source: Attachment | File
  /** A thumbnail stands beside the name, so it does not repeat it. */
  readonly isThumbnail?: boolean
  /** What is drawn for a file, and for an image that has not been read or cannot be drawn. */
  readonly children?: ReactNode
}

export function AttachmentImage({ kit, sessionId, source, isThumbnail, children }: Props): ReactNode {
  const [image, setImage] = useState<{ of: unknown; url: string | undefined }>()
  useEffect(() => {
    // A file's type is its media type, and an attachment's is `image` or `file`.
    if (!source.type.startsWith('image')) return undefined
    const read = source instanceof File ? Promise.resolve(source) : kit.readAttachment(sessionId, source)
    const made = read.then(
      (file) => URL.createObjectURL(file),
      () => undefined,
    )
    void made.then((url) => setImage({ of: source, url }))
    return () => void made.then((url) => url && URL.revokeObjectURL(url))
  }, [kit, sessionId, source])
  if (image?.of !== source || !image.url) return children
  const shared = { src: image.url, onError: () => setImage(undefined) }
  if (isThumbnail) return <img {...shared} className="dsh-recall-thumbnail" alt="" />
  const name = shownNameOf(kit, source)
  return <img {...shared} alt={name} title={name} />
}

export function shownNameOf({ text }: Kit, source: Attachment | File): string {
  return text.masked(source instanceof File ? source.name : nameOf(source))
}
