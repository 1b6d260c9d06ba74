/** The tree of all attempts, and beside it the one that is selected. */
import { useCallback, useDeferredValue, useMemo, useState, type ReactNode } from 'react'
import type { TreePrompt } from '../../../../conversation/prompt-tree.ts'
import { ROUTES } from '../../../protocol.ts'
import { Button, SegmentedControl } from '../../dsh/components.tsx'
import type { Phrase } from '../../locale/words.ts'
import { useAnswer } from '../../state/answer.ts'
import type { Kit } from '../../state/kit.ts'
import type { TreeStart } from '../../state/viewer.ts'
import { ChangesView } from '../changes/changes.tsx'
import { Transcript, Unanswered } from '../transcript.tsx'
import { ViewerWindow } from '../viewer-window.tsx'
import { Compare, waysOf } from './compare.tsx'
import { matching, rowsOf } from './rows.ts'
import { TreeList } from './tree-list.tsx'

/** A wide screen shows the tree and the attempt together, and a narrow one shows one of them. */
type Pane = 'tree' | 'attempt' | 'compare'

export function AllAttempts({ kit, start }: { kit: Kit; start: TreeStart }): ReactNode {
  const { t } = kit
  const { sessionId } = start
  const answer = useAnswer<readonly TreePrompt[]>(ROUTES.tree, { sessionId })
  const allRows = useMemo(() => (answer?.ok ? rowsOf(kit, answer.value) : []), [kit, answer])
  const ways = useMemo(() => waysOf(allRows), [allRows])
  const [search, setSearch] = useState(start.search ?? '')
  const searched = useDeferredValue(search)
  const rows = useMemo(() => matching(allRows, searched), [allRows, searched])
  const [chosenId, choose] = useState(start.messageId)
  const [pane, setPane] = useState<Pane>('tree')
  const open = useCallback((messageId: string) => {
    choose(messageId)
    setPane('attempt')
  }, [])
  const selected =
    rows.find(({ prompt }) => prompt.messageId === chosenId) ??
    (searched.trim() === '' ? (rows.findLast(({ prompt }) => prompt.current) ?? rows.at(-1)) : rows[0])

  const back = (
    <Button variant="outline" data-action="back" onClick={() => setPane('tree')}>
      {t('tree.back')}
    </Button>
  )
  if (pane === 'compare' && selected)
    return (
      <ViewerWindow kit={kit} title={t('compare.title')} pane={pane} actions={back}>
        <Compare kit={kit} sessionId={sessionId} ways={ways} selected={selected} />
      </ViewerWindow>
    )

  const actions = selected && (
    <>
      {back}
      {ways.length > 1 && (
        <Button variant="outline" onClick={() => setPane('compare')}>
          {t('compare.title')}
        </Button>
      )}
      <Moves key={selected.prompt.messageId} kit={kit} sessionId={sessionId} prompt={selected.prompt} />
    </>
  )
  return (
    <ViewerWindow kit={kit} title={t('tree.title')} pane={pane} actions={actions}>
      <div className="dsh-recall-tree">
        <TreeList
          kit={kit}
          rows={rows}
          selectedId={selected?.prompt.messageId}
          search={search}
          onSearch={setSearch}
          onSelect={choose}
          onOpen={open}
        />
        {selected && <Reader kit={kit} sessionId={sessionId} messageId={selected.prompt.messageId} />}
        {!answer?.ok && <Unanswered kit={kit} answer={answer} />}
        {answer?.ok && !selected && (
          <p className="dsh-recall-status" role="status">
            {t(allRows.length > 0 ? 'tree.noResults' : 'tree.empty')}
          </p>
        )}
      </div>
    </ViewerWindow>
  )
}

function Reader({ kit, ...of }: { kit: Kit; sessionId: string; messageId: string }): ReactNode {
  const { t } = kit
  const [shown, show] = useState('messages')
  const id = 'dsh-recall-reader'
  const options = [
    { value: 'messages', label: t('transcript.label') },
    { value: 'changes', label: t('changes.title') },
  ]
  return (
    <div className="dsh-recall-reader">
      <SegmentedControl id={id} label={t('tree.view')} value={shown} options={options} onChange={show} />
      <div
        key={`${of.messageId} ${shown}`}
        id={`${id}-${shown}-panel`}
        className="dsh-recall-pane"
        role="tabpanel"
        aria-labelledby={`${id}-${shown}`}
        tabIndex={0}
      >
        {shown === 'messages' ? <Transcript kit={kit} of={of} isPlain /> : <ChangesView kit={kit} of={of} />}
      </div>
    </div>
  )
}

/** The two ways to go on with an attempt. */
function Moves({ kit, sessionId, prompt }: { kit: Kit; sessionId: string; prompt: TreePrompt }): ReactNode {
  const { t, viewer, flow } = kit
  const [branching, setBranching] = useState<'running' | Phrase>()
  if (viewer.isReadOnly(sessionId)) return null
  // DSH copies only whole turns, so a branch would lack the one that runs.
  const canBranch = branching !== 'running' && !(prompt.current && prompt.reason === null)
  const branch = async (): Promise<void> => {
    setBranching('running')
    setBranching(await viewer.branch(sessionId, prompt))
  }
  const switchTo = (): void => {
    viewer.close()
    void flow.switchTo({ sessionId, messageId: prompt.messageId })
  }
  return (
    <>
      {typeof branching === 'object' && (
        <p role="alert" className="dsh-recall-failed">
          {t(...branching)}
        </p>
      )}
      <Button
        variant="outline"
        aria-disabled={!canBranch || undefined}
        onClick={() => canBranch && void branch()}
      >
        {t('tree.branch')}
      </Button>
      {!prompt.current && (
        <Button variant="primary" onClick={switchTo}>
          {t('attempts.switch')}
        </Button>
      )}
    </>
  )
}
