/** Dropping and putting back from a row. The control that was pressed goes, so the focus is handed to its opposite. */
import type { DropMark } from '../../../../conversation/drop-marks.ts'
import type { Block } from '../../../../log/events.ts'
import { numberedAttachments } from '../../dsh/dropped.ts'
import { AttachIcon } from '../../dsh/icons.ts'
import { useObserved } from '../../state/store.ts'
import { AttachmentImage, shownNameOf } from '../attachment-image.tsx'
import type { MenuEntry, MessageProps } from '../row-kit.ts'

/** The marks of what is dropped of this message. */
export function useMarks({ kit, sessionId, messageId }: MessageProps): DropMark[] {
  const view = useObserved(kit.views.of(sessionId))
  return view?.dropped.filter((mark) => mark.messageId === messageId) ?? []
}

export function keyOf({ messageId, attachment }: Pick<DropMark, 'messageId' | 'attachment'>): string {
  return `${messageId}#${attachment ?? ''}`
}

export async function drop({ kit, sessionId, messageId }: MessageProps, attachment?: number): Promise<void> {
  const part = { messageId, attachment }
  const written = await kit.flow.drop(sessionId, [part])
  if (!written) return
  await kit.views.of(sessionId).reach(written.seq)
  kit.focus.handTo(keyOf(part), 'putBack')
}

export async function putBack(
  { kit, sessionId }: Omit<MessageProps, 'messageId'>,
  mark: DropMark,
): Promise<void> {
  const { messageId, attachment, callId } = mark
  const written = await kit.flow.putBack(sessionId, [{ messageId, attachment }])
  if (!written) return
  await kit.views.of(sessionId).reach(written.seq)
  kit.focus.handTo(messageId, callId === undefined ? 'recall' : 'drop')
}

/** An entry of a menu for each attachment in `content`, which is what the row still shows. */
export function attachmentEntries(
  message: MessageProps,
  content: readonly Block[],
  marks: readonly DropMark[],
): MenuEntry[] {
  const { kit, sessionId } = message
  return numberedAttachments(content, marks).map(({ block, index }, _, all) => ({
    id: `attachment-${index}`,
    label:
      all.length > 1
        ? kit.t('drop.oneOfSeveral', { name: shownNameOf(kit, block) })
        : kit.t('drop.attachment'),
    // Pasted images all have the same name, so the picture tells them apart.
    icon: (
      <AttachmentImage kit={kit} sessionId={sessionId} source={block} isThumbnail>
        <AttachIcon />
      </AttachmentImage>
    ),
    onSelect: () => void drop(message, index),
  }))
}
