/** Messages that are not in the conversation, to be read. They have no actions, such as branching or rating. */
import type { ReactNode } from 'react'
import type { BlockOf } from '../../../log/content.ts'
import { isText } from '../../../log/json.ts'
import { textOf } from '../../../log/messages.ts'
import { parseInput } from '../../../recall/plan/side-effects.ts'
import { ROUTES, type ReadMessage } from '../../protocol.ts'
import { Markdown } from '../dsh/markdown.tsx'
import { explain } from '../locale/words.ts'
import { useAnswer } from '../state/answer.ts'
import type { Answer } from '../state/api.ts'
import type { Kit } from '../state/kit.ts'
import { MessageText } from './content.tsx'

/** An attempt, or what one recall took. */
type Subject = { readonly sessionId: string } & (
  { readonly messageId: string } | { readonly boundary: number }
)

/** It is read again when `version` changes. */
export function Transcript({ kit, of, version }: { kit: Kit; of: Subject; version?: string }): ReactNode {
  const answer = useAnswer<readonly ReadMessage[]>(ROUTES.read, of, version)
  if (!answer?.ok) return <Unanswered kit={kit} answer={answer} />
  return (
    // It scrolls, so the keyboard has to reach it.
    <ol ref={reveal} className="dsh-recall-transcript" aria-label={kit.t('transcript.label')} tabIndex={0}>
      {answer.value.map((message) => (
        <Lines key={message.id} kit={kit} message={message} />
      ))}
    </ol>
  )
}

/** Scrolls to what has been opened, with its heading. It waits out the frame in which DSH follows the chat's end. */
function reveal(list: HTMLElement | null): void {
  requestAnimationFrame(() =>
    requestAnimationFrame(() => list?.parentElement?.scrollIntoView({ block: 'nearest' })),
  )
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

function Lines({ kit, message: { role, content } }: { kit: Kit; message: ReadMessage }): ReactNode {
  if (role === 'user') {
    return (
      <li data-role="user">
        <MessageText kit={kit} content={content} />
      </li>
    )
  }
  const said = textOf(content).trim()
  return (
    <>
      {said && (
        <li data-role="assistant">
          <Markdown t={kit.t} text={kit.text.plain(said)} />
        </li>
      )}
      {content
        .filter((block) => block.type === 'tool-call')
        .map((call) => (
          <li key={call.id} data-role="tool">
            {kit.text.plain(summarise(call))}
          </li>
        ))}
    </>
  )
}

/** A tool's first text argument is its path, command or query. */
function summarise(call: BlockOf<'tool-call'>): string {
  const subject = Object.values(parseInput(call.arguments)).find(isText)
  return subject === undefined ? call.name : `${call.name} · ${subject}`
}
