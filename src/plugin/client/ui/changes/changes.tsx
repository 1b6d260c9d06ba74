/** What an attempt did to files, and the patch that takes it back. */
import { useMemo, useState, type ReactNode } from 'react'
import type { Changes, FileChange } from '../../../../conversation/changes/changes.ts'
import { ROUTES, type ReadBody } from '../../../protocol.ts'
import { Button, FileTypeIcon } from '../../dsh/components.tsx'
import { counted } from '../../locale/words.ts'
import { useAnswer } from '../../state/answer.ts'
import { post, type Answer } from '../../state/api.ts'
import type { Kit } from '../../state/kit.ts'
import { Disclosure } from '../disclosure.tsx'
import { List } from '../list.tsx'
import { Unanswered } from '../transcript.tsx'
import { Diff, parseDiff } from './diff.tsx'
import { saveFile } from '../save-file.ts'

/** The files after these start closed. */
const OPEN_FILES = 8

/** Give it a `key` that changes with `of`. */
export function ChangesView({ kit, of }: { kit: Kit; of: ReadBody }): ReactNode {
  const { t } = kit
  const first = useAnswer<Changes>(ROUTES.changes, of)
  const [latest, setLatest] = useState<Answer<Changes>>()
  const answer = latest ?? first
  if (!answer?.ok) return <Unanswered kit={kit} answer={answer} />

  const { files, commands, partial, patch } = answer.value
  const leftOutCount = files.filter(({ leftOut }) => leftOut).length
  const name = `attempt-${'boundary' in of ? of.boundary : of.messageId.replace(/\W/g, '').slice(-6)}.patch`
  // The files may have changed while this was open, and the patch has to fit them as they are now.
  const download = async (): Promise<void> => {
    const fresh = await post<Changes>(ROUTES.changes, of)
    setLatest(fresh)
    if (fresh.ok && fresh.value.patch !== '')
      saveFile(name, new Blob([fresh.value.patch], { type: 'text/x-patch' }))
  }
  return (
    <div className="dsh-recall-changes" role="group" aria-label={t('changes.title')} aria-live="off">
      <div className="dsh-recall-changes-head">
        <span>
          {files.length > 0
            ? t(...counted('changes.files', files.length))
            : t(partial ? 'changes.noneKnown' : 'changes.none')}
          {leftOutCount > 0 && (
            <span className="dsh-recall-gap"> · {t('changes.leftOut', { count: leftOutCount })}</span>
          )}
        </span>
        {patch !== '' && (
          <Button variant="outline" size="sm" onClick={() => void download()}>
            {t('changes.download')}
          </Button>
        )}
      </div>
      {patch !== '' && (
        <p className="dsh-recall-aside">
          {t('changes.howTo')} <code>git apply -R {name}</code>
        </p>
      )}
      {files.some((file) => file.seenDuringTurn) && (
        <p className="dsh-recall-aside">{t('changes.seenDuringTurn')}</p>
      )}
      {partial && <p className="dsh-recall-gap">{t('changes.partial')}</p>}
      {files.length > 0 && (
        <ul className="dsh-recall-files" aria-label={t('dialog.files')}>
          {files.map((file, index) => (
            <File key={file.path} kit={kit} file={file} startsOpen={index < OPEN_FILES} />
          ))}
        </ul>
      )}
      <List kit={kit} title="dialog.commands" items={commands} kind="code" />
    </div>
  )
}

function File({ kit, file, startsOpen }: { kit: Kit; file: FileChange; startsOpen: boolean }): ReactNode {
  const { t } = kit
  const { status, diff, leftOut, guessesLineEnds } = file
  const path = kit.text.masked(file.path)
  const { hunks, added, removed } = useMemo(() => parseDiff(diff), [diff])
  const summary = (
    <>
      <FileTypeIcon path={path} />
      <span className="dsh-recall-file-path" title={path}>
        <bdi>{path}</bdi>
      </span>
      <span className="dsh-recall-file-facts">
        {t(`changes.${status}`)}
        {added > 0 && <ins>+{added}</ins>}
        {removed > 0 && <del>-{removed}</del>}
      </span>
    </>
  )
  return (
    <li>
      <Disclosure summary={summary} startsOpen={startsOpen}>
        {hunks.length > 0 && <Diff kit={kit} path={path} hunks={hunks} />}
      </Disclosure>
      {leftOut && <p className="dsh-recall-gap">{t(`leftOut.${leftOut}`)}</p>}
      {guessesLineEnds && <p className="dsh-recall-aside">{t('changes.guessesLineEnds')}</p>}
    </li>
  )
}
