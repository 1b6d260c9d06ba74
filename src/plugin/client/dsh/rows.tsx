/** DSH has no slot in a message's row, so its components are called in place, and our buttons put into what they return. */
import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import {
  Children,
  cloneElement,
  isValidElement,
  type FunctionComponent,
  type ReactElement,
  type ReactNode,
} from 'react'
import { bodyOf } from './decorate.ts'
import type { RowProps } from './types.ts'

interface Additions {
  readonly buttons: ReactNode
  /** It comes last, after DSH's own buttons. */
  readonly menu?: ReactNode
}

/** DSH's row, with `buttons` among its own. */
export type RowWithButtons<Data> = FunctionComponent<RowProps<Data> & Additions>

interface Bubble {
  readonly actions?: (text: string) => ReactNode
}

interface ActionBar {
  readonly clock?: string
  readonly extraActions?: ReactNode
}

/** A human message's row is a bubble whose `actions` draws the clock and Copy. The buttons go between the two. */
export function messageWithButtons<Props extends object>(
  shipped: FunctionComponent<Props>,
): FunctionComponent<Props & Additions> {
  const draw = drawerOf(shipped)
  return function Message({ buttons, menu, ...props }): ReactNode {
    const row = draw(props as Props)
    const actions = isValidElement<Bubble>(row) ? row.props.actions : undefined
    if (!isValidElement<Bubble>(row) || typeof actions !== 'function') return below(row, buttons, menu)
    return cloneElement(row, {
      actions: (text) => <BeforeCopy bar={actions(text)} buttons={buttons} menu={menu} />,
    })
  }
}

/** The bar's `extraActions` would land after Copy, in the tab order too. */
function BeforeCopy({ bar, buttons, menu }: Additions & { bar: ReactNode }): ReactNode {
  const row = isValidElement<object>(bar) ? bodyOf<object>(bar.type)?.(bar.props) : undefined
  if (!isValidElement<{ children?: ReactNode }>(row)) return below(bar, buttons, menu)
  const children = Children.toArray(row.props.children)
  const copyIndex = children.findIndex((child) => isValidElement(child) && child.type === Tooltip)
  const index = copyIndex === -1 ? children.length : copyIndex
  return cloneElement(row, {}, children.slice(0, index), buttons, children.slice(index), menu)
}

/** The end of a turn has a bar of actions if the model said anything. The buttons follow Copy there. */
export function turnEndWithButtons<Data>(shipped: FunctionComponent<RowProps<Data>>): RowWithButtons<Data> {
  const draw = drawerOf(shipped)
  return function TurnEnd({ buttons, ...props }): ReactNode {
    const row = draw(props)
    const children = isValidElement<{ children?: ReactNode }>(row) ? [row.props.children].flat() : []
    const bar = children.find(
      (child): child is ReactElement<ActionBar> =>
        isValidElement<ActionBar>(child) && child.props.clock === 'end',
    )
    if (!isValidElement(row) || bar === undefined) return below(row, buttons)
    const extraActions = (
      <>
        {buttons}
        {bar.props.extraActions}
      </>
    )
    return cloneElement(
      row,
      {},
      ...children.map((child) => (child === bar ? cloneElement(bar, { extraActions }) : child)),
    )
  }
}

export function withLineOfButtons<Data>(Shipped: FunctionComponent<RowProps<Data>>): RowWithButtons<Data> {
  return ({ buttons, menu, ...props }) => below(<Shipped {...props} />, buttons, menu)
}

/** Calls a component in place, so that what it returns can be changed. A class can only be drawn as it is. */
function drawerOf<Props extends object>(Shipped: FunctionComponent<Props>): (props: Props) => ReactNode {
  return bodyOf<Props>(Shipped) ?? ((props) => <Shipped {...props} />)
}

/** For a row with no bar, or of unknown shape: it stays whole, and the buttons get a line of their own. */
function below(row: ReactNode, buttons: ReactNode, menu?: ReactNode): ReactNode {
  return (
    <>
      {row}
      <div className="dsh-recall-own-line">
        {buttons}
        {menu}
      </div>
    </>
  )
}

interface Chat {
  readonly locations: { getTurn(turn: number): readonly string[] }
  readonly timeline: { readonly turnOrder: readonly number[] }
  readonly nodes: { get(key: string): RowProps['node'] | undefined }
}

type Select<From> = <Value>(select: (from: From) => Value) => Value

/** The id of the message that a turn's last reply answers, if a person wrote it and it is loaded. */
export function useAnsweredMessage(
  props: RowProps<{ readonly turn: number }>,
  continuingTurns: ReadonlySet<unknown>,
): string | undefined {
  // DSH 0.1.0 keeps the rows in the session.
  const { useChat, useSession } = props as never as {
    useChat?: Select<Chat>
    useSession: Select<{ chat: Chat }>
  }
  const messageOf = (chat: Chat, turn: number): string | undefined => {
    const own = chat.locations
      .getTurn(turn)
      .map((key) => chat.nodes.get(key))
      .findLast((node) => node?.kind === 'user' || node?.kind === 'steering')
    if (own || !continuingTurns.has(turn)) return own?.id
    const failed = chat.timeline.turnOrder.findLast((earlier) => earlier < turn)
    return failed === undefined ? undefined : messageOf(chat, failed)
  }
  const select = (chat: Chat): string | undefined => messageOf(chat, props.node.data.turn)
  return useChat ? useChat(select) : useSession(({ chat }) => select(chat))
}
