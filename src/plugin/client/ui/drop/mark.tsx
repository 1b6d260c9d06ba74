/** The quiet line that stands where something was dropped. */
import { useState, type ReactNode } from 'react'
import type { DropMark } from '../../../../conversation/drop-marks.ts'
import { textOf } from '../../../../log/messages.ts'
import { ROUTES, type ReadMessage } from '../../../protocol.ts'
import { attachmentsOf } from '../../dsh/attachments.ts'
import type { RowProps, SessionProps } from '../../dsh/types.ts'
import { LinkButton } from '../../link-button.tsx'
import { useAnswer } from '../../state/answer.ts'
import { onFirstClick, ShowButton } from '../action.tsx'
import { AttachmentImage, shownNameOf } from '../attachment-image.tsx'
import { useAttempts } from '../attempts.tsx'
import { DropIcon } from '../icons.tsx'
import type { RowKit } from '../row-kit.ts'
import { Transcript, Unanswered } from '../transcript.tsx'
import { keyOf, putBack } from './actions.tsx'

interface Props extends Pick<SessionProps, 'sessionId' | 'useSession'> {
  readonly kit: RowKit
  readonly mark: DropMark
}

/** A dropped turn's mark is a row of its own. It keeps the arrows of its prompt. */
export function DroppedTurnRow({
  kit,
  sessionId,
  useSession,
  node,
}: RowProps<DropMark> & { kit: RowKit }): ReactNode {
  const mark = node.data
  const { switcher, list } = useAttempts({ kit, sessionId, messageId: mark.messageId }, useSession)
  return <Mark {...{ kit, sessionId, useSession, mark }} switcher={switcher} below={list} />
}

/** The marks of a message's dropped output or attachments. */
export function Marks({ marks, ...props }: Omit<Props, 'mark'> & { marks: readonly DropMark[] }): ReactNode {
  return marks.map((mark) => mark.kind !== 'turn' && <Mark key={keyOf(mark)} {...props} mark={mark} />)
}

function Mark(props: Props & { switcher?: ReactNode; below?: ReactNode }): ReactNode {
  const { kit, sessionId, useSession, mark, switcher, below } = props
  const { t } = kit
  const [isShown, setShown] = useState(false)
  const isSubagent = useSession((status) => Boolean(status.subagent))
  const putBackButton = kit.focus.useHeir(keyOf(mark), 'putBack')
  const title = t(`dropped.${mark.kind}`)
  const of = { sessionId, messageId: mark.messageId, dropped: true }
  return (
    <div className="dsh-recall-notice dsh-recall-mark" data-kind={mark.kind} role="group" aria-label={title}>
      <div className="dsh-recall-notice-line">
        <DropIcon size={14} />
        <span className="dsh-recall-notice-title">{title}</span>
        {!isSubagent && switcher}
        <span className="dsh-recall-notice-actions">
          <ShowButton t={t} isShown={isShown} setShown={setShown} />
          {!isSubagent && (
            <LinkButton ref={putBackButton} onClick={onFirstClick(() => void putBack(props, mark))}>
              {t('drop.putBack')}
            </LinkButton>
          )}
        </span>
      </div>
      {isShown &&
        (mark.kind === 'turn' ? <Transcript kit={kit} of={of} /> : <DroppedPart {...props} of={of} />)}
      {below}
    </div>
  )
}

/** The host gives the whole message, of which this shows the output or the one attachment. */
function DroppedPart({ kit, sessionId, mark, of }: Props & { of: object }): ReactNode {
  const answer = useAnswer<readonly ReadMessage[]>(ROUTES.read, of)
  if (!answer?.ok) return <Unanswered kit={kit} answer={answer} />
  const content = answer.value[0]?.content ?? []
  const attachments = attachmentsOf(content).filter((_, index) => index === (mark.attachment ?? index))
  return (
    <div className="dsh-recall-shown">
      {mark.kind === 'output' && (
        <pre className="dsh-recall-output" tabIndex={0}>
          {kit.text.masked(textOf(content)) || kit.t('transcript.noOutput')}
        </pre>
      )}
      {attachments.map((source, index) => (
        <AttachmentImage key={index} kit={kit} sessionId={sessionId} source={source}>
          <span>{shownNameOf(kit, source)}</span>
        </AttachmentImage>
      ))}
    </div>
  )
}
