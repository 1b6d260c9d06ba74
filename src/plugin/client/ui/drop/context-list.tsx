/** The items of the context, each with its share and a box to tick. The arrow keys move among the boxes. */
import { memo, useState, type KeyboardEvent, type ReactNode } from 'react'
import type { ModelContext, ContextItem } from '../../../../conversation/context.ts'
import { attachmentsOf } from '../../dsh/attachments.ts'
import type { Kit } from '../../state/kit.ts'
import { AttachmentImage } from '../attachment-image.tsx'
import { callSummaryOf, compact } from '../facts.ts'
import { openingOf } from '../tree/rows.ts'
import { keyOf } from './actions.tsx'

/** How many items are drawn at first, and with each "Show more". A long session has thousands, most of them tiny. */
const PAGE = 100

interface Props {
  readonly kit: Kit
  readonly sessionId: string
  readonly context: ModelContext
  readonly ticked: ReadonlySet<string>
  /** Undefined if the session cannot be changed. */
  readonly onToggle: ((key: string) => void) | undefined
}

/** Whether the item would go anyway, with a turn or an output that is ticked. */
export function isCovered({ kind, messageId, turn }: ContextItem, ticked: ReadonlySet<string>): boolean {
  const holders = { turn: [], output: [turn], attachment: [turn, messageId] }[kind]
  return holders.some((holder) => holder !== null && ticked.has(keyOf({ messageId: holder })))
}

export function shareOf(tokens: number, { tokens: whole }: Pick<ModelContext, 'tokens'>): string {
  const percent = (100 * tokens) / whole
  return percent < 1 ? '<1%' : `${Math.round(percent)}%`
}

export function ContextList({ context, ticked, ...shared }: Props): ReactNode {
  const { t } = shared.kit
  const [limit, setLimit] = useState(PAGE)
  const [activeKey, setActiveKey] = useState<string>()
  const items = context.items.slice(0, limit)
  const active = Math.max(
    0,
    items.findIndex((item) => keyOf(item) === activeKey),
  )
  const prompts = new Map(
    context.items.flatMap(({ kind, turn, text }) => (kind === 'turn' ? [[turn, text]] : [])),
  )
  const onKeyDown = (event: KeyboardEvent): void => {
    const moves: Partial<Record<string, number>> = {
      ArrowUp: active - 1,
      ArrowDown: active + 1,
      Home: 0,
      End: items.length - 1,
    }
    const to = moves[event.key]
    if (to === undefined) return
    event.preventDefault()
    event.currentTarget.querySelectorAll('input')[to]?.focus()
  }
  return (
    <>
      <ol className="dsh-recall-context" aria-label={t('context.list')} onKeyDown={onKeyDown}>
        {items.map((item, index) => (
          <Item
            key={keyOf(item)}
            {...shared}
            item={item}
            prompt={prompts.get(item.turn) ?? ''}
            whole={context.tokens}
            state={isCovered(item, ticked) ? 'covered' : ticked.has(keyOf(item)) ? 'ticked' : 'clear'}
            isActive={index === active}
            onActive={setActiveKey}
          />
        ))}
      </ol>
      {context.items.length > limit && (
        <button
          type="button"
          className="dsh-recall-link dsh-recall-context-more"
          onClick={() => setLimit(limit + PAGE)}
        >
          {t('context.more', { count: context.items.length - limit })}
        </button>
      )}
    </>
  )
}

interface ItemProps extends Omit<Props, 'context' | 'ticked'> {
  readonly item: ContextItem
  /** The text of the prompt whose turn holds the item. */
  readonly prompt: string
  readonly whole: number
  readonly state: 'clear' | 'ticked' | 'covered'
  /** Only one box is a stop of the Tab key, so that the button below the list is near. */
  readonly isActive: boolean
  readonly onActive: (key: string) => void
}

const Item = memo(function Item(props: ItemProps): ReactNode {
  const { kit, sessionId, item, prompt, whole, state, isActive, onActive, onToggle } = props
  const { t, text } = kit
  const { kind, tokens, tokensInAll } = item
  const opening = (words: string): string => openingOf(text.plain(words))
  const title = opening(
    kind === 'output' ? callSummaryOf({ name: item.tool ?? '', arguments: item.text }) : item.text,
  )
  const detail =
    kind === 'turn'
      ? tokensInAll > tokens && t('context.inAll', { count: compact(tokensInAll) })
      : opening(prompt)
  const [attachment] = attachmentsOf(item.block ? [item.block] : [])
  return (
    <li>
      <label>
        {onToggle && (
          <input
            type="checkbox"
            checked={state !== 'clear'}
            aria-disabled={state === 'covered' || undefined}
            tabIndex={isActive ? 0 : -1}
            data-modal-autofocus={isActive ? '' : undefined}
            onFocus={() => onActive(keyOf(item))}
            onChange={() => state !== 'covered' && onToggle(keyOf(item))}
          />
        )}
        <span className="dsh-recall-context-words">
          <span>{title || t(kind === 'turn' ? 'attempts.noText' : `context.${kind}`)}</span>
          <small>{[t(`context.${kind}`), detail].filter(Boolean).join(' · ')}</small>
        </span>
        {attachment && <AttachmentImage kit={kit} sessionId={sessionId} source={attachment} isThumbnail />}
        <span className="dsh-recall-context-size">
          <small>{compact(tokens)}</small>
          <span>{shareOf(tokens, { tokens: whole })}</span>
          <span className="dsh-recall-context-bar">
            <span style={{ width: `${(100 * tokens) / whole}%` }} />
          </span>
        </span>
      </label>
    </li>
  )
})
