/** What fills the context: all that the model gets, largest first. What is ticked is dropped in one write. */
import { useCallback, useEffect, useRef, useState, type ReactNode } from 'react'
import type { ModelContext } from '../../../../conversation/context.ts'
import type { NamedPart } from '../../../../recall/format/drop-record.ts'
import { ROUTES } from '../../../protocol.ts'
import { Button } from '../../dsh/components.tsx'
import { LinkButton } from '../../link-button.tsx'
import { counted } from '../../locale/words.ts'
import { useAnswer } from '../../state/answer.ts'
import type { Kit } from '../../state/kit.ts'
import { useObserved } from '../../state/store.ts'
import { Action, onFirstClick } from '../action.tsx'
import { compact } from '../facts.ts'
import { ContextIcon } from '../icons.tsx'
import { Unanswered } from '../transcript.tsx'
import { ViewerWindow } from '../viewer-window.tsx'
import { keyOf } from './actions.tsx'
import { ContextList, isCovered, shareOf } from './context-list.tsx'

interface Props {
  readonly kit: Kit
  readonly sessionId: string
}

/** It stands under the composer, beside DSH's meter. */
export function ContextButton({ kit: { t, viewer }, sessionId }: Props): ReactNode {
  return (
    <span className="dsh-recall-context-button">
      <Action label={t('context.title')} onPress={() => viewer.showContext(sessionId)}>
        <ContextIcon />
      </Action>
    </span>
  )
}

export function ContextView({ kit, sessionId }: Props): ReactNode {
  const { t, flow, viewer } = kit
  const version = useObserved(kit.views.of(sessionId))?.eventCount
  const answer = useAnswer<ModelContext>(ROUTES.context, { sessionId }, version)
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set())
  const [justDropped, setJustDropped] = useState<readonly NamedPart[]>([])
  const toggle = useCallback((key: string) => {
    setTicked((keys) => new Set(keys.has(key) ? [...keys].filter((other) => other !== key) : [...keys, key]))
  }, [])
  // The list comes after the window has opened, and takes the focus from its Close button then.
  const pane = useRef<HTMLDivElement>(null)
  useEffect(() => pane.current?.querySelector('input')?.focus(), [answer?.ok])
  // While the dialog asks, this window makes way for it and keeps its ticks.
  if (useObserved(flow.question)) return null

  const context = answer?.ok ? answer.value : undefined
  const chosen = context?.items.filter((item) => ticked.has(keyOf(item)) && !isCovered(item, ticked)) ?? []
  const freed = chosen.reduce((sum, { tokensInAll }) => sum + tokensInAll, 0)
  const drop = async (): Promise<void> => {
    const parts = chosen.map(({ messageId, attachment }) => ({ messageId, attachment }))
    if (parts.length === 0 || !(await flow.drop(sessionId, parts))) return
    setTicked(new Set())
    setJustDropped(parts)
  }
  const putBack = async (): Promise<void> => {
    if (await flow.putBack(sessionId, justDropped)) setJustDropped([])
  }
  const canDrop = !viewer.isReadOnly(sessionId)
  const actions = canDrop && (
    <>
      <p className="dsh-recall-context-status" role="status">
        {chosen.length > 0 && t('context.ticked', { count: chosen.length, tokens: compact(freed) })}
        {chosen.length === 0 && justDropped.length > 0 && (
          <>
            {t(...counted('context.dropped', justDropped.length))}
            <LinkButton onClick={onFirstClick(() => void putBack())}>{t('drop.putBack')}</LinkButton>
          </>
        )}
      </p>
      <Button variant="primary" aria-disabled={chosen.length === 0 || undefined} onClick={() => void drop()}>
        {t('context.drop')}
      </Button>
    </>
  )
  return (
    <ViewerWindow kit={kit} title={t('context.title')} pane="context" actions={actions}>
      {context && <p>{t('context.total', { count: compact(context.tokens) })}</p>}
      <div ref={pane} className="dsh-recall-pane" tabIndex={canDrop ? -1 : 0}>
        {!answer?.ok && <Unanswered kit={kit} answer={answer} />}
        {context?.items.length === 0 && <p className="dsh-recall-status">{t('context.empty')}</p>}
        {context && (
          <ContextList {...{ kit, sessionId, context, ticked }} onToggle={canDrop ? toggle : undefined} />
        )}
      </div>
      {context && <Rest kit={kit} context={context} />}
    </ViewerWindow>
  )
}

function Rest({ kit: { t }, context }: { kit: Kit; context: ModelContext }): ReactNode {
  const parts = (['system', 'summary', 'other'] as const)
    .filter((kind) => context.rest[kind] > 0)
    .map((kind) => t(`context.${kind}`, { share: shareOf(context.rest[kind], context) }))
  return (
    parts.length > 0 && <p className="dsh-recall-aside">{`${t('context.fixed')} ${parts.join(' · ')}`}</p>
  )
}
