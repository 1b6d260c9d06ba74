/** A log holds only an image's name. DSH reads its bytes for every request, and fails the turn if it cannot. */
import type { BlockOf } from '../../log/content.ts'
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { bodyOf } from '../../recall/format/dropped-content.ts'
import { isImage } from '../../surface-fold/offload.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import type { Harm, Watch } from '../harm.ts'

const watch: Watch = (_, report, { hasImage }) => {
  /** By the seq of each message on the surface that has any. */
  const sent = new Map<number, BlockOf<'image'>[]>()
  const note = ({ seq, message }: SurfaceNode): void => {
    const images = bodyOf(message).filter(isImage)
    if (images.length > 0) sent.set(seq, images)
  }
  return {
    accept(_event, change) {
      if (!change || !hasImage) return
      if (change.kind === 'replace') for (const { seq } of change.shadowed) sent.delete(seq)
      if (change.kind === 'project') change.nodes.forEach(note)
      else note(change.node)
    },
    finish() {
      for (const [seq, images] of sent) {
        const lost = images.find(
          ({ attachment, offloaded }) => !offloaded && !hasImage?.(attachment.attachmentId),
        )
        if (!lost) continue
        const { name, attachmentId } = lost.attachment
        const message = `the image ${show(name ?? attachmentId)} is gone from the home or damaged, so every turn fails`
        return report({ rule: Rule.storedImages, seq, message })
      }
    },
  }
}

/** It has no remedy: a drop ends it, and so does the file's return. */
export const lostImage: Harm = { watch }
