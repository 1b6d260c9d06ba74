/** The body of the dialog: what comes back, what goes and what stays. */
import type { ReactNode } from 'react'
import type { Block } from '../../../log/events.ts'
import type { LivePreview } from '../../protocol.ts'
import { counted, type Phrase, type Word } from '../locale/words.ts'
import { somethingStays, type Intent } from '../state/intent.ts'
import type { Kit } from '../state/kit.ts'
import { MessageText, plainTextOf } from './content.tsx'

/** A longer list scrolls. */
const ITEMS_IN_VIEW = 5

interface Props {
  readonly kit: Kit
  readonly intent: Intent
  readonly preview: LivePreview
  readonly stopWork: readonly [isTicked: boolean, tick: (isTicked: boolean) => void]
}

export function Scope(props: Props): ReactNode {
  const { kit, intent, preview } = props
  const { t } = kit
  const { prompt, removedTurns, restoredTurns } = preview
  const restores = intent.action === 'undo' || intent.action === 'switch'
  const goes = counted(intent.action === 'recall' ? 'dialog.removed' : 'dialog.setAside', removedTurns)
  return (
    <>
      {preview.running && <p>{t('dialog.running')}</p>}
      {restoredTurns > 0 && (
        <Turns
          kit={kit}
          phrase={counted('dialog.restored', restoredTurns)}
          first={restores ? prompt : null}
        />
      )}
      {removedTurns > 0 && <Turns kit={kit} phrase={goes} first={preview.removedPrompt} />}
      <List
        kit={kit}
        title="dialog.queued"
        items={preview.queued.map((it) => plainTextOf(kit, it.content))}
      />
      <List kit={kit} title="dialog.schedules" items={preview.schedules} />
      <List kit={kit} title="dialog.changedFiles" items={preview.changedFiles} kind="paths" />
      {somethingStays(preview) && <Stays {...props} />}
      {intent.action === 'recall' && <p className="dsh-recall-aside">{t('dialog.log')}</p>}
    </>
  )
}

/** What happens to a run of turns, and the message that begins it. */
function Turns(props: { kit: Kit; phrase: Phrase; first: readonly Block[] | null }): ReactNode {
  const { kit, phrase, first } = props
  return (
    <figure className="dsh-recall-turns">
      <figcaption>{kit.t(...phrase)}</figcaption>
      {first && (
        <blockquote className="dsh-recall-quote">
          <div>
            <MessageText kit={kit} content={first} />
          </div>
        </blockquote>
      )}
    </figure>
  )
}

function Stays({ kit, preview: { stays, jobs, subagents }, stopWork: [isTicked, tick] }: Props): ReactNode {
  const { t } = kit
  return (
    <section className="dsh-recall-stays" aria-label={t('dialog.stays')}>
      <h3>{t('dialog.stays')}</h3>
      <List kit={kit} title="dialog.files" items={stays.files} kind="paths" />
      <List kit={kit} title="dialog.commands" items={stays.commands} kind="code" />
      {stays.planMode && <h4>{t('dialog.planMode')}</h4>}
      <List kit={kit} title="dialog.goal" items={[stays.goal]} />
      <List kit={kit} title={isTicked ? 'dialog.jobsStop' : 'dialog.jobs'} items={jobs} />
      <List kit={kit} title={isTicked ? 'dialog.subagentsStop' : 'dialog.subagents'} items={subagents} />
      {jobs.length + subagents.length > 0 && (
        <label className="dsh-recall-check">
          <input type="checkbox" checked={isTicked} onChange={({ target }) => tick(target.checked)} />
          {t('dialog.stopWork')}
        </label>
      )}
    </section>
  )
}

function List(props: {
  kit: Kit
  title: Word
  items: readonly (string | null)[]
  kind?: 'paths' | 'code'
}): ReactNode {
  const { kit, kind } = props
  const title = kit.t(props.title)
  const items = props.items.filter((item) => item !== null).map(kit.text.plain)
  if (items.length === 0) return null
  return (
    <div className="dsh-recall-group">
      <h4>{title}</h4>
      <ul aria-label={title} data-kind={kind} tabIndex={items.length > ITEMS_IN_VIEW ? 0 : undefined}>
        {items.map((item, index) => (
          <li key={index} title={item}>
            <bdi>{item}</bdi>
          </li>
        ))}
      </ul>
    </div>
  )
}
