/** The menu for a message's rarer actions, at the end of its row. */
import { useRef, useState, type ReactNode } from 'react'
import type { DropMark } from '../../../conversation/drop-marks.ts'
import type { Block } from '../../../log/events.ts'
import { Menu } from '../dsh/components.tsx'
import { BranchIcon, ChangesIcon, MoreIcon } from '../dsh/icons.ts'
import type { SessionProps } from '../dsh/types.ts'
import type { Kit } from '../state/kit.ts'
import { Action } from './action.tsx'
import { attachmentEntries, drop } from './drop/actions.tsx'
import { DropIcon } from './icons.tsx'
import type { MenuEntry, MessageProps } from './row-kit.ts'

export interface MenuMessage extends MessageProps {
  /** What the row shows, and the marks of what is dropped of it. */
  readonly content: readonly Block[]
  readonly marks: readonly DropMark[]
  /** A subagent's session can be read, and not changed. */
  readonly isSubagent: boolean
}

/** The entries, from top to bottom. Each gives an empty list for a message that it does not apply to. */
const ENTRIES: readonly ((message: MenuMessage) => MenuEntry | MenuEntry[])[] = [
  ({ kit: { t, viewer }, sessionId, messageId }) => ({
    id: 'changes',
    label: t('changes.title'),
    icon: <ChangesIcon />,
    onSelect: () => viewer.showChanges({ sessionId, messageId }),
  }),
  ({ kit: { t, viewer }, sessionId, messageId }) => ({
    id: 'attempts',
    label: t('tree.title'),
    icon: <BranchIcon />,
    onSelect: () => viewer.showTree({ sessionId, messageId }),
  }),
  (message) =>
    message.isSubagent
      ? []
      : [
          {
            id: 'drop',
            label: message.kit.t('drop.turn'),
            icon: <DropIcon />,
            onSelect: () => void drop(message),
          },
          ...attachmentEntries(message, message.content, message.marks),
        ],
]

export function RowMenu({
  useSession,
  ...message
}: Omit<MenuMessage, 'isSubagent'> & Pick<SessionProps, 'useSession'>): ReactNode {
  const isSubagent = useSession((status) => Boolean(status.subagent))
  const entries = ENTRIES.flatMap((entriesFor) => entriesFor({ ...message, isSubagent }))
  return <ActionMenu kit={message.kit} entries={entries} />
}

export function ActionMenu({ kit, entries }: { kit: Kit; entries: readonly MenuEntry[] }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const button = useRef<HTMLButtonElement>(null)
  if (entries.length === 0) return null
  const select = (chosen: string): void => {
    setOpen(false)
    // A dialog returns the focus to where it was when the dialog opened.
    button.current?.focus()
    entries.find(({ id }) => id === chosen)?.onSelect()
  }
  return (
    <Menu
      className="dsh-recall-menu"
      open={isOpen}
      items={entries}
      onSelect={select}
      onClose={() => setOpen(false)}
      align="end"
      portal
      anchor={
        <Action
          label={kit.t('button.more')}
          buttonRef={button}
          isMenuOpen={isOpen}
          onPress={() => setOpen(!isOpen)}
        >
          <MoreIcon />
        </Action>
      }
    />
  )
}
