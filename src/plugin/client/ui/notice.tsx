/** The row at the place of a recall or an undo. */
import { useState, type ReactNode } from 'react'
import type { SessionEvent } from '../../../log/events.ts'
import { isText } from '../../../log/json.ts'
import { type ToolCall, isDialogue, messageOf, textOf, toolCallsOf } from '../../../log/messages.ts'
import { parseInput } from '../../../recall/side-effects.ts'
import { within } from '../../../recall/spans.ts'
import type { Notice } from '../../../recall/visibility.ts'
import type { RowProps } from '../dsh/types.ts'
import { RecallIcon } from './icons.tsx'
import type { Kit } from '../state/kit.ts'
import type { Tail } from '../state/tail.ts'
import { counted, type Phrase } from '../locale/words.ts'

export function NoticeRow(props: RowProps & { kit: Kit; tail: Tail }): ReactNode {
  const { kit, tail, node, sessionId, useSession } = props
  const { t, flow } = kit
  const [isShown, setShown] = useState(false)
  const isSubagent = useSession((status) => Boolean(status.subagent))
  const notice = tail.notices.get(node.anchorSeq)
  if (notice === undefined) return null

  // Taking back an undo may restore nothing, and is then a recall in all but name.
  const restores = notice.restored.length > 0
  const title = t(restores ? 'notice.undo' : 'notice.recall')
  const removed = isShown ? within(tail.events, notice.leaving).flatMap(linesOf) : []
  const undo = (): void => void flow.undo({ sessionId, boundary: notice.seq })
  return (
    <div className="dsh-recall-notice" role="group" aria-label={title}>
      <div className="dsh-recall-notice-line">
        <RecallIcon size={14} mirrored={restores} />
        <span className="dsh-recall-notice-title">{title}</span>
        {countsOf(notice).map((phrase) => (
          <span key={phrase[0]} className="dsh-recall-notice-count">
            {t(...phrase)}
          </span>
        ))}
        <span className="dsh-recall-notice-actions">
          {(!restores || notice.removed.length > 0) && (
            <button
              type="button"
              className="dsh-recall-link"
              aria-expanded={isShown}
              onClick={() => setShown(!isShown)}
            >
              {t(isShown ? 'action.hide' : 'action.show')}
            </button>
          )}
          {!isSubagent && (
            <button type="button" className="dsh-recall-link" onClick={undo}>
              {t('action.undo')}
            </button>
          )}
        </span>
      </div>
      {removed.length > 0 && <ol className="dsh-recall-removed">{removed}</ol>}
    </div>
  )
}

function countsOf({ removed, restored }: Notice): Phrase[] {
  if (restored.length === 0) return removed.length > 0 ? [counted('notice.turns', removed.length)] : []
  const setAside = removed.length > 0 ? [counted('notice.setAside', removed.length)] : []
  return [counted('notice.turns', restored.length), ...setAside]
}

/** Plain text, so that nothing of a recalled turn can be clicked, branched from or rated. */
function linesOf(event: SessionEvent): ReactNode[] {
  const message = isDialogue(event) ? messageOf(event) : undefined
  if (message === undefined) return []
  const calls = toolCallsOf(message).map((call) => ({ role: 'tool', text: summarise(call) }))
  return [{ role: message.role, text: textOf(message.content) }, ...calls]
    .filter(({ text }) => text !== '')
    .map(({ role, text }, index) => (
      <li key={`${event.seq}.${index}`} data-role={role}>
        {text}
      </li>
    ))
}

/** A tool's first text argument is its path, command or query. */
function summarise(call: ToolCall): string {
  const subject = Object.values(parseInput(call.arguments)).find(isText)
  return subject === undefined ? call.name : `${call.name} · ${subject}`
}
