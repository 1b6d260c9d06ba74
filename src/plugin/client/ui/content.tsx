/** A message's content, with no more in it than DSH's own bubble shows. */
import { ReferenceChip } from '../dsh/components.tsx'
import type { ReactNode } from 'react'
import type { Block } from '../../../log/events.ts'
import { textOf } from '../../../log/messages.ts'
import { attachmentsOf, nameOf } from '../dsh/attachments.ts'
import { piecesOf } from '../dsh/references.ts'
import type { Kit } from '../state/kit.ts'

/** The names of the attachments in brackets, and then the text. */
export function plainTextOf(kit: Kit, content: readonly Block[]): string {
  return kit.text.plain(withNames(content))
}

/** The same, with a chip for each reference. */
export function MessageText({ kit, content }: { kit: Kit; content: readonly Block[] }): ReactNode {
  return piecesOf(kit.text.masked(withNames(content))).map((piece, index) =>
    typeof piece === 'string' ? (
      piece
    ) : (
      <ReferenceChip key={index} appearance={piece.appearance} label={piece.label} />
    ),
  )
}

function withNames(content: readonly Block[]): string {
  const names = attachmentsOf(content).map((attachment) => `[${nameOf(attachment)}]`)
  return [...names, textOf(content)].join(' ').trim()
}
