/** The row of a message that a person wrote, or that `/goal` or a schedule began a turn with. */
import { useEffect, useRef, type FunctionComponent, type ReactNode } from 'react'
import type { Message } from '../../../log/events.ts'
import { promptSourceFor } from '../../../recall/tree/prompts.ts'
import { Guard } from '../dsh/guard.tsx'
import { EditIcon } from '../dsh/icons.ts'
import { messageWithButtons, withLineOfButtons, type RowWithButtons } from '../dsh/rows.tsx'
import type { RowProps } from '../dsh/types.ts'
import { Action, UnlessSubagent } from './action.tsx'
import { useAttempts } from './attempts.tsx'
import { useMarks } from './drop/actions.tsx'
import { Marks } from './drop/mark.tsx'
import { Editor, UnsentEditLine, useEditState } from './editor.tsx'
import { RecallIcon } from './icons.tsx'
import type { MessageProps, RowKit } from './row-kit.ts'
import { RowMenu } from './row-menu.tsx'

export type MessageRowProps = RowProps<Pick<Message, 'source' | 'content'>>

type Row = FunctionComponent<MessageRowProps>

export function humanRow(kit: RowKit, shipped: Row): Row {
  const Message = messageWithButtons(shipped)
  return function HumanRow(props): ReactNode {
    const message = { kit, sessionId: props.sessionId, messageId: props.node.id }
    const editState = useEditState(kit, message)
    const isEditing = editState === 'open'
    const wasEditing = useRef(false)
    useEffect(() => {
      if (wasEditing.current && !isEditing) kit.focus.handTo(message.messageId, 'edit')
      wasEditing.current = isEditing
    }, [isEditing, message.messageId])
    return isEditing ? (
      <Editor {...message} />
    ) : (
      <>
        <PromptRow Row={Message} row={props} message={message} canEdit />
        {editState === 'left' && <UnsentEditLine {...message} />}
      </>
    )
  }
}

/** DSH draws all injected context with these rows, and only some of it is a prompt. */
export function triggerRow(kit: RowKit, Shipped: Row): Row {
  const Trigger = withLineOfButtons(Shipped)
  return function TriggerRow(props): ReactNode {
    if (promptSourceFor(props.node.data) === undefined) return <Shipped {...props} />
    const message = { kit, sessionId: props.sessionId, messageId: props.node.id }
    return <PromptRow Row={Trigger} row={props} message={message} canEdit={false} />
  }
}

interface PromptRowProps {
  readonly Row: RowWithButtons<MessageRowProps['node']['data']>
  readonly row: MessageRowProps
  readonly message: MessageProps
  readonly canEdit: boolean
}

function PromptRow({ Row, row, message, canEdit }: PromptRowProps): ReactNode {
  const { switcher, list } = useAttempts(message, row.useSession)
  const marks = useMarks(message)
  const buttons = (
    <Guard seam="messageRows">
      <UnlessSubagent {...row}>
        {switcher}
        <RecallButton {...message} useSession={row.useSession} />
        {canEdit && <EditButton {...message} />}
      </UnlessSubagent>
    </Guard>
  )
  const menu = (
    <Guard seam="messageRows">
      <RowMenu {...message} content={row.node.data.content} marks={marks} useSession={row.useSession} />
    </Guard>
  )
  return (
    <>
      <Row {...row} buttons={buttons} menu={menu} />
      <Marks {...message} useSession={row.useSession} marks={marks} />
      {list}
    </>
  )
}

function RecallButton({
  kit,
  sessionId,
  messageId,
  useSession,
}: MessageProps & Pick<RowProps, 'useSession'>): ReactNode {
  const { t, flow, focus } = kit
  const running = useSession((status) => status.running)
  return (
    <Action
      label={t('button.recall')}
      hint={running ? t('button.running') : undefined}
      buttonRef={focus.useHeir(messageId, 'recall')}
      onPress={() => void flow.recall({ sessionId, messageId })}
    >
      <RecallIcon />
    </Action>
  )
}

function EditButton({ kit: { t, edits, focus }, sessionId, messageId }: MessageProps): ReactNode {
  return (
    <Action
      label={t('button.edit')}
      buttonRef={focus.useHeir(messageId, 'edit')}
      onPress={() => void edits.open({ sessionId, messageId })}
    >
      <EditIcon />
    </Action>
  )
}
