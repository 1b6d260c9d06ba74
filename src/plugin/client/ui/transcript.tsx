/** Messages that are not in the conversation, to be read. They have no actions, such as branching or rating. */
import { Fragment, useState, type ReactNode } from 'react'
import { textOf } from '../../../log/messages.ts'
import { ROUTES, type ReadBody, type ReadMessage } from '../../protocol.ts'
import { Markdown } from '../dsh/markdown.tsx'
import { reveal } from '../dsh/scroll.ts'
import { LinkButton } from '../link-button.tsx'
import { explain } from '../locale/words.ts'
import { useAnswer } from '../state/answer.ts'
import type { Answer } from '../state/api.ts'
import type { Kit } from '../state/kit.ts'
import { MessageText } from './content.tsx'
import { Disclosure } from './disclosure.tsx'
import { endingWord } from './facts.ts'
import { ToolCall } from './tool-call.tsx'

/** An attempt can hold thousands of messages, and each takes a while to draw. */
const MESSAGES_AT_ONCE = 60

interface Props {
  readonly kit: Kit
  readonly of: ReadBody
  /** It is read again when this changes. */
  readonly version?: string
  /** It lies in a pane that scrolls, and not in the chat. */
  readonly isPlain?: boolean
}

export function Transcript({ kit, of, version, isPlain }: Props): ReactNode {
  const answer = useAnswer<readonly ReadMessage[]>(ROUTES.read, of, version)
  if (!answer?.ok) return <Unanswered kit={kit} answer={answer} />
  if (answer.value.length === 0) return <p className="dsh-recall-status">{kit.t('transcript.empty')}</p>
  return <Messages kit={kit} messages={answer.value} label={kit.t('transcript.label')} isPlain={isPlain} />
}

export function Messages({
  kit,
  messages,
  label,
  isPlain,
}: Pick<Props, 'kit' | 'isPlain'> & { messages: readonly ReadMessage[]; label: string }): ReactNode {
  const [count, setCount] = useState(MESSAGES_AT_ONCE)
  return (
    // In the chat it scrolls, so the keyboard has to reach it.
    <ol
      className="dsh-recall-transcript"
      aria-label={label}
      {...(!isPlain && { ref: revealWhole, tabIndex: 0 })}
    >
      {messages.slice(0, count).map((message) => (
        <Fragment key={message.id}>
          <Lines kit={kit} message={message} />
          {message.ending && <Ending kit={kit} ending={message.ending} />}
        </Fragment>
      ))}
      {messages.length > count && (
        <li>
          <LinkButton onClick={() => setCount(count * 2)}>{kit.t('transcript.more')}</LinkButton>
        </li>
      )}
    </ol>
  )
}

/** With its heading. */
function revealWhole(list: HTMLElement | null): void {
  reveal(list?.parentElement)
}

export function Unanswered({
  kit: { t },
  answer,
}: {
  kit: Kit
  answer?: Answer<unknown> & { ok: false }
}): ReactNode {
  return (
    <p className="dsh-recall-status" role={answer ? 'alert' : 'status'}>
      {answer ? t(...explain(answer.error)) : t('transcript.loading')}
    </p>
  )
}

function Lines({ kit, message: { role, content, results } }: { kit: Kit; message: ReadMessage }): ReactNode {
  if (role === 'user') {
    return (
      <li data-role="user">
        <MessageText kit={kit} content={content} />
      </li>
    )
  }
  const said = textOf(content).trim()
  const reasoning = content
    .map((block) => (block.type === 'reasoning' ? block.text : ''))
    .join('')
    .trim()
  return (
    <>
      {reasoning && (
        <li data-role="reasoning">
          <Disclosure summary={kit.t('transcript.reasoning')}>
            <p>{kit.text.plain(reasoning)}</p>
          </Disclosure>
        </li>
      )}
      {said && (
        <li data-role="assistant">
          <Markdown t={kit.t} text={kit.text.plain(said)} />
        </li>
      )}
      {content
        .filter((block) => block.type === 'tool-call')
        .map((call) => (
          <li key={call.id} data-role="tool">
            <ToolCall kit={kit} call={call} result={results?.find(({ callId }) => callId === call.id)} />
          </li>
        ))}
    </>
  )
}

function Ending({
  kit,
  ending: { reason, error },
}: {
  kit: Kit
  ending: NonNullable<ReadMessage['ending']>
}): ReactNode {
  return (
    <li data-role="ending">
      <span className={error && 'dsh-recall-failed'}>{kit.t(endingWord(reason) ?? 'ending.stopped')}</span>
      {error && ` ${kit.text.masked(error.message)}`}
    </li>
  )
}
