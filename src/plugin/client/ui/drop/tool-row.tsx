/** The row of a tool's call, with the button that drops its output. */
import type { FunctionComponent, ReactNode } from 'react'
import type { Block } from '../../../../log/events.ts'
import { Guard } from '../../dsh/guard.tsx'
import type { RowProps } from '../../dsh/types.ts'
import { Action, UnlessSubagent } from '../action.tsx'
import { DropIcon } from '../icons.tsx'
import type { MessageProps, RowKit } from '../row-kit.ts'
import { ActionMenu } from '../row-menu.tsx'
import { attachmentEntries, drop, useMarks } from './actions.tsx'
import { Marks } from './mark.tsx'

/** `root` is the call, and has the seq and the content of its result once there is one. */
export type ToolRowProps = RowProps<{
  readonly root: { readonly seq?: number; readonly content?: readonly Block[] }
}>

export function toolRow(
  kit: RowKit,
  Shipped: FunctionComponent<ToolRowProps>,
): FunctionComponent<ToolRowProps> {
  return function ToolRow(row): ReactNode {
    const { sessionId, node } = row
    const messageId = kit.views.of(sessionId).resultIds.get(node.data.root.seq)
    return (
      <div className="dsh-recall-tool">
        <div>
          <Shipped {...row} />
        </div>
        {messageId !== undefined && (
          <Guard seam="toolRows">
            <Additions message={{ kit, sessionId, messageId }} row={row} />
          </Guard>
        )}
      </div>
    )
  }
}

function Additions({ message, row }: { message: MessageProps; row: ToolRowProps }): ReactNode {
  const { kit, messageId } = message
  const marks = useMarks(message)
  const button = kit.focus.useHeir(messageId, 'drop')
  return (
    <>
      {!marks.some(({ kind }) => kind === 'output') && (
        <UnlessSubagent {...row}>
          <div className="dsh-recall-tool-buttons">
            <Action label={kit.t('drop.output')} buttonRef={button} onPress={() => void drop(message)}>
              <DropIcon />
            </Action>
            <ActionMenu
              kit={kit}
              entries={attachmentEntries(message, row.node.data.root.content ?? [], marks)}
            />
          </div>
        </UnlessSubagent>
      )}
      <Marks {...message} useSession={row.useSession} marks={marks} />
    </>
  )
}
