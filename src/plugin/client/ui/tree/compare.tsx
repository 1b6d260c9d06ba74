/** Two attempts side by side, from the point where they part. */
import { useState, type ReactNode } from 'react'
import type { Kit } from '../../state/kit.ts'
import { ChangesView } from '../changes/changes.tsx'
import { clockOf } from '../facts.ts'
import { Transcript } from '../transcript.tsx'
import type { Row } from './rows.ts'

/** A menu cannot shorten its entries. */
const shortened = (text: string): string => text.replace(/^(.{36}).+/u, '$1…')

/** One row for each way that the conversation has gone, oldest first: the first prompt that only it has. */
export function waysOf(rows: readonly Row[]): Row[] {
  const oldestFirst = rows.toSorted((a, b) => a.prompt.time - b.prompt.time)
  return [...Map.groupBy(oldestFirst, ({ prompt }) => prompt.leftBy).values()].flatMap(
    ([first]) => first ?? [],
  )
}

interface Props {
  readonly kit: Kit
  readonly sessionId: string
  /** At least two. */
  readonly ways: readonly Row[]
  readonly selected: Row
}

export function Compare({ kit, sessionId, ways, selected }: Props): ReactNode {
  const { t } = kit
  const [pair, setPair] = useState(() => {
    const own = ways.find(({ prompt }) => prompt.leftBy === selected.prompt.leftBy)
    const others = ways.filter((way) => way !== own)
    const other =
      others.find(({ prompt }) => prompt.current) ??
      others.findLast(({ prompt }) => prompt.parent === selected.prompt.parent) ??
      others.findLast(({ lines }) => lines?.depth === 1) ??
      others.at(-1)
    return [own, other].map((way) => way?.prompt.messageId ?? '')
  })
  // Regenerated attempts differ only in their replies.
  const labelOf = ({ prompt, text, reply }: Row): string =>
    prompt.current
      ? t('compare.current')
      : [clockOf(t, prompt.time), shortened(text), shortened(reply)].filter(Boolean).join(' · ')

  return (
    <div className="dsh-recall-compare">
      <p className="dsh-recall-aside">{t('compare.from')}</p>
      {pair.map((messageId, side) => {
        const of = { sessionId, messageId, against: pair[1 - side] }
        const label = t(side === 0 ? 'compare.first' : 'compare.second')
        // Choosing what the other side shows swaps the two.
        const choose = (chosen: string): void =>
          setPair(chosen === of.against ? pair.toReversed() : pair.with(side, chosen))
        return (
          <section key={side} aria-label={label}>
            <select
              aria-label={label}
              value={messageId}
              onChange={({ target }) => choose(target.value)}
              {...(side === 0 && { 'data-modal-autofocus': '' })}
            >
              {ways.map((way) => (
                <option key={way.prompt.messageId} value={way.prompt.messageId}>
                  {labelOf(way)}
                </option>
              ))}
            </select>
            <div key={pair.join()} className="dsh-recall-pane" tabIndex={0}>
              <Transcript kit={kit} of={of} isPlain />
              <h3>{t('changes.title')}</h3>
              <ChangesView kit={kit} of={of} />
            </div>
          </section>
        )
      })}
    </div>
  )
}
