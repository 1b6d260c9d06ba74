import { memo, type ReactNode } from 'react'
import { counted, type Translate } from '../../locale/words.ts'
import { clockOf, compact, endingWord } from '../facts.ts'
import { openingOf, type Lines, type Row } from './rows.ts'

/** In pixels, as in the style sheet. */
const HEIGHT = 76
const DOT_Y = 19
const STEP = 16

interface Props {
  readonly t: Translate
  readonly row: Row
  readonly isSelected: boolean
  readonly onSelect: (messageId: string) => void
}

export const optionId = (messageId: string): string => `dsh-recall-option-${messageId}`

export const TreeRow = memo(function TreeRow({ t, row, isSelected, onSelect }: Props): ReactNode {
  const { messageId, current, time, model, usage, files, partial, reason, dropped } = row.prompt
  const tokens = usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens
  const ending = dropped ? 'tree.dropped' : endingWord(reason)
  const fileCount = partial
    ? t('tree.filesAtLeast', { count: files.length })
    : t(...counted('changes.files', files.length))
  return (
    <li
      id={optionId(messageId)}
      role="option"
      aria-selected={isSelected}
      aria-current={current || undefined}
      onClick={() => onSelect(messageId)}
    >
      <Graph lines={row.lines} />
      <div>
        <div className="dsh-recall-tree-prompt">
          <span>{openingOf(row.text)}</span>
          {ending && <em className={reason === 'error' ? 'dsh-recall-failed' : undefined}>{t(ending)}</em>}
          {current && <em className="dsh-recall-tree-current">{t('attempts.current')}</em>}
        </div>
        <div className="dsh-recall-tree-reply">{openingOf(row.reply)}</div>
        <div className="dsh-recall-tree-facts">
          <time dateTime={new Date(time).toISOString()}>{clockOf(t, time)}</time>
          {model && <span data-fact="model">{model}</span>}
          {tokens > 0 && <span>{t('tree.tokens', { count: compact(tokens) })}</span>}
          {files.length > 0 && <span title={files.join('\n')}>{fileCount}</span>}
        </div>
      </div>
    </li>
  )
})

function Graph({ lines = { depth: 0, isAside: false, above: [], below: [] } }: { lines?: Lines }): ReactNode {
  const { depth, isAside, above, below } = lines
  const x = (at: number): number => (at + 0.5) * STEP
  const path = [
    ...above.filter((at) => at === depth || below.includes(at)).map((at) => `M${x(at)} 0V${DOT_Y}`),
    ...below.map((at) => `M${x(at)} ${DOT_Y}V${HEIGHT}`),
    isAside ? `M${x(depth - 1)} 0V${DOT_Y - 10}q0 10 10 10H${x(depth)}` : '',
  ]
  return (
    <svg width={(depth + 1) * STEP} height={HEIGHT} aria-hidden>
      <path d={path.join('')} />
      <circle cx={x(depth)} cy={DOT_Y} r={4} />
    </svg>
  )
}
