import type { MenuItem } from '../dsh/components.tsx'
import type { Focus } from '../state/focus.ts'
import type { Kit } from '../state/kit.ts'

/** What the conversation's rows share. */
export interface RowKit extends Kit {
  readonly focus: Focus
}

/** What a control in a message's row needs. */
export interface MessageProps {
  readonly kit: RowKit
  readonly sessionId: string
  readonly messageId: string
}

export interface MenuEntry extends MenuItem {
  readonly onSelect: () => void
}
