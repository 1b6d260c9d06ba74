/** The body of the dialog: what comes back, what goes and what stays. */
import { useState, type ReactNode } from 'react'
import type { Block } from '../../../log/events.ts'
import type { LivePreview } from '../../protocol.ts'
import { typedAnswers } from '../dsh/question.ts'
import { LinkButton } from '../link-button.tsx'
import { counted, type Phrase, type Word } from '../locale/words.ts'
import { isDrop, somethingStays, topicsOf, type Intent } from '../state/intent.ts'
import type { Kit } from '../state/kit.ts'
import { ChangesView } from './changes/changes.tsx'
import { MessageText, plainTextOf } from './content.tsx'
import { List } from './list.tsx'

const ACCESS_MODES = new Map<string | null, Word>([
  ['read-only', 'access.readOnly'],
  ['workspace-write', 'access.workspaceWrite'],
  ['danger-full-access', 'access.full'],
])

interface Props {
  readonly kit: Kit
  readonly intent: Intent
  readonly preview: LivePreview
  readonly stopWork: readonly [isTicked: boolean, tick: (isTicked: boolean) => void]
}

export function Scope(props: Props): ReactNode {
  const { kit, intent, preview } = props
  const { t } = kit
  const { prompt, promptSource, removedPrompt, removedTurns, restoredTurns } = preview
  // A goal and a schedule wrap their words in instructions to the model, which DSH does not show.
  const quoted: readonly Block[] | null =
    promptSource === null || promptSource === 'user'
      ? prompt
      : [{ type: 'text', text: t(`dialog.from.${promptSource}`) }]
  const [answers] = useState(() => typedAnswers(intent.sessionId))
  const restores = intent.action === 'undo' || intent.action === 'switch' || intent.action === 'putBack'
  const goes = counted(
    intent.action === 'recall' || isDrop(intent) ? 'dialog.removed' : 'dialog.setAside',
    removedTurns,
  )
  return (
    <>
      {restoredTurns > 0 && (
        <Turns
          kit={kit}
          phrase={counted('dialog.restored', restoredTurns)}
          first={restores ? quoted : null}
        />
      )}
      {removedTurns > 0 && (
        <Turns kit={kit} phrase={goes} first={restores || isDrop(intent) ? removedPrompt : quoted} />
      )}
      {restores && restoredTurns === 0 && !isDrop(intent) && <p>{t('dialog.reply')}</p>}
      {isDrop(intent) && preview.removesSummary && <p>{t('dialog.summaryGoes')}</p>}
      {preview.running && <p>{t('dialog.running')}</p>}
      <List
        kit={kit}
        title="dialog.queued"
        items={preview.queued.map((it) => plainTextOf(kit, it.content))}
      />
      {preview.running && <List kit={kit} title="dialog.answers" items={answers} />}
      <List kit={kit} title="dialog.schedules" items={preview.schedules} />
      <List kit={kit} title="dialog.changedFiles" items={preview.changedFiles} kind="paths" />
      {preview.partial.includes('changedFiles') && (
        <p className="dsh-recall-aside">{t('changes.returningPartial')}</p>
      )}
      {somethingStays(preview) && <Stays {...props} />}
      <div className="dsh-recall-sentences">
        <List
          kit={kit}
          title="unchecked.heading"
          items={topicsOf(preview.unchecked).map((topic) => t(`unchecked.${topic}`))}
        />
      </div>
      {intent.action === 'recall' && <p className="dsh-recall-aside">{t('dialog.log')}</p>}
      {intent.action === 'drop' && <p className="dsh-recall-aside">{t('dialog.canPutBack')}</p>}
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

function Stays({ kit, intent, preview, stopWork: [isTicked, tick] }: Props): ReactNode {
  const { t } = kit
  const { stays, jobs, subagents, removedFrom } = preview
  const isPartial = preview.partial.includes('files')
  const [showsChanges, setShowsChanges] = useState(false)
  const accessWord = ACCESS_MODES.get(stays.accessMode)
  return (
    <section className="dsh-recall-stays" aria-label={t('dialog.stays')}>
      <div className="dsh-recall-stays-head">
        <h3>{t('dialog.stays')}</h3>
        {removedFrom !== null && stays.files.length > 0 && (
          <LinkButton aria-expanded={showsChanges} onClick={() => setShowsChanges(!showsChanges)}>
            {t('changes.title')}
          </LinkButton>
        )}
      </div>
      {showsChanges && removedFrom !== null ? (
        <ChangesView
          key={preview.last}
          kit={kit}
          of={{ sessionId: intent.sessionId, messageId: removedFrom }}
        />
      ) : (
        <>
          <List kit={kit} title="dialog.files" items={stays.files} kind="paths" />
          {isPartial && (
            <p className="dsh-recall-aside">
              {t(stays.files.length > 0 ? 'changes.partial' : 'changes.unknown')}
            </p>
          )}
          <List kit={kit} title="dialog.commands" items={stays.commands} kind="code" />
          <List kit={kit} title="dialog.tools" items={stays.tools} kind="code" />
        </>
      )}
      <List kit={kit} title="dialog.accessMode" items={[accessWord ? t(accessWord) : stays.accessMode]} />
      <List kit={kit} title="dialog.model" items={[stays.model]} />
      {stays.planMode && <h4>{t('dialog.planMode')}</h4>}
      <List kit={kit} title="dialog.goal" items={[stays.goal]} />
      <List kit={kit} title={isTicked ? 'dialog.jobsStop' : 'dialog.jobs'} items={jobs} kind="code" />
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
