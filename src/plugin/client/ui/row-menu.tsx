/** The menu for a message's rarer actions, at the end of its row. */
import { useRef, useState, type ReactNode } from 'react'
import type { View } from '../../../conversation/view.ts'
import { Menu, type MenuItem } from '../dsh/components.tsx'
import { BranchIcon, ChangesIcon, MoreIcon } from '../dsh/icons.ts'
import type { SessionProps } from '../dsh/types.ts'
import { useObserved } from '../state/store.ts'
import { Action } from './action.tsx'
import type { MessageProps } from './row-kit.ts'

export interface MenuMessage extends MessageProps {
  /** Undefined until the host has first answered. */
  readonly view: View | undefined
  /** A subagent's session can be read, and not changed. */
  readonly isSubagent: boolean
}

export interface MenuEntry extends MenuItem {
  readonly onSelect: () => void
}

/** The entries, from top to bottom. Each gives undefined for a message that it does not apply to. */
const ENTRIES: readonly ((message: MenuMessage) => MenuEntry | undefined)[] = [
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
]

export function RowMenu({
  useSession,
  ...message
}: MessageProps & Pick<SessionProps, 'useSession'>): ReactNode {
  const { kit, sessionId } = message
  const view = useObserved(kit.views.of(sessionId))
  const isSubagent = useSession((status) => Boolean(status.subagent))
  const [isOpen, setOpen] = useState(false)
  const button = useRef<HTMLButtonElement>(null)
  const entries = ENTRIES.flatMap((entryFor) => entryFor({ ...message, view, isSubagent }) ?? [])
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
