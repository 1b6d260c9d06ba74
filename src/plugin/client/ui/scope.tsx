/** The body of the dialog: what goes, what comes back and what stays. */
import type { ReactNode } from 'react'
import type { LivePreview } from '../../protocol.ts'
import { asPlainText } from './content.ts'
import { counted, type Phrase, type Translate } from '../locale/words.ts'

interface Props {
  readonly t: Translate
  readonly preview: LivePreview
}

export function Scope({ t, preview }: Props): ReactNode {
  const { prompt, queued } = preview
  return (
    <>
      {prompt && (
        <blockquote className="dsh-recall-quote">
          <span>{asPlainText(prompt)}</span>
        </blockquote>
      )}
      <div>
        {consequences(preview).map((phrase) => (
          <p key={phrase[0]}>{t(...phrase)}</p>
        ))}
      </div>
      <Group title={t('dialog.queued')} items={queued.map(({ text }) => text)} />
      <Stays t={t} preview={preview} />
      {preview.removedTurns > 0 && <p className="dsh-recall-aside">{t('dialog.log')}</p>}
    </>
  )
}

function consequences({ removedTurns, restoredTurns, carry, running }: LivePreview): Phrase[] {
  const phrases: Phrase[] = []
  if (running) phrases.push(['dialog.running'])
  if (restoredTurns > 0) phrases.push(counted('dialog.restored', restoredTurns))
  if (removedTurns > 0)
    phrases.push(counted(restoredTurns > 0 ? 'dialog.instead' : 'dialog.removed', removedTurns))
  if (carry) phrases.push(counted('dialog.carry', carry.messages))
  return phrases
}

function Stays({ t, preview: { stays, jobs, subagents } }: Props): ReactNode {
  const goals = stays.goal === null ? [] : [stays.goal]
  const lists = [stays.files, stays.commands, goals, jobs, subagents]
  if (!stays.planMode && lists.every((list) => list.length === 0)) return null
  return (
    <section className="dsh-recall-stays" aria-label={t('dialog.stays')}>
      <h3>{t('dialog.stays')}</h3>
      <Group title={t('dialog.files')} items={stays.files} isCode />
      <Group title={t('dialog.commands')} items={stays.commands} isCode />
      {stays.planMode && <h4>{t('dialog.planMode')}</h4>}
      <Group title={t('dialog.goal')} items={goals} />
      <Group title={t('dialog.jobs')} items={jobs} />
      <Group title={t('dialog.subagents')} items={subagents} />
    </section>
  )
}

function Group(props: { title: string; items: readonly string[]; isCode?: boolean }): ReactNode {
  const { title, items, isCode } = props
  if (items.length === 0) return null
  return (
    <div className="dsh-recall-group">
      <h4>{title}</h4>
      <ul aria-label={title}>
        {items.map((item, index) => (
          <li key={index} title={item}>
            {isCode ? <code>{item}</code> : item}
          </li>
        ))}
      </ul>
    </div>
  )
}
