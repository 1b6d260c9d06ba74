/** Shows what the viewer has been asked for, and offers `/attempts` and `/context`. */
import type { ReactNode } from 'react'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import { offerCommand, type Command } from '../dsh/commands.ts'
import { addToSlot } from '../dsh/decorate.ts'
import { BranchIcon } from '../dsh/icons.ts'
import type { Context, SessionProps } from '../dsh/types.ts'
import type { Kit } from '../state/kit.ts'
import { useObserved } from '../state/store.ts'
import { ChangesView } from './changes/changes.tsx'
import { ContextButton, ContextView } from './drop/context-view.tsx'
import { ContextIcon } from './icons.tsx'
import { AllAttempts } from './tree/all-attempts.tsx'
import { ViewerWindow } from './viewer-window.tsx'

export function ViewerDialog({ kit }: { kit: Kit }): ReactNode {
  const viewed = useObserved(kit.viewer.viewed)
  if (viewed?.view === 'tree') return <AllAttempts kit={kit} start={viewed} />
  if (viewed?.view === 'context') return <ContextView kit={kit} sessionId={viewed.sessionId} />
  return (
    viewed && (
      <ViewerWindow kit={kit} title={kit.t('changes.title')} pane="changes">
        <div className="dsh-recall-pane" tabIndex={0} data-modal-autofocus="">
          <ChangesView kit={kit} of={viewed.of} />
        </div>
      </ViewerWindow>
    )
  )
}

export function offerViews(ctx: Context, kit: Kit): void {
  const { t, viewer } = kit
  const offer = (
    name: string,
    words: 'tree' | 'context',
    icon: Command['icon'],
    show: (sessionId: string, search?: string) => void,
  ): void => {
    const command: Command = {
      name,
      label: () => t(`${words}.title`),
      icon,
      available: () => true,
      ui: {
        kind: 'action',
        // After this returns, DSH moves the focus to the composer. The window comes last.
        run: ({ sessionId }, search) => void setTimeout(() => show(sessionId, search)),
      },
    }
    offerCommand(ctx, command, () => t(`${words}.description`))
  }
  offer('attempts', 'tree', BranchIcon, (sessionId, search) => viewer.showTree({ sessionId, search }))
  offer('context', 'context', ContextIcon, (sessionId) => viewer.showContext(sessionId))
  addToSlot(
    ctx,
    'contextButton',
    ({ sessionId }: SessionProps) => <ContextButton kit={kit} sessionId={sessionId} />,
    { id: PLUGIN_NAME, order: 100 },
  )
}
