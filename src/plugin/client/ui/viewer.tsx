/** Shows what the viewer has been asked for, and offers `/attempts`. */
import type { ReactNode } from 'react'
import { offerCommand, type Command } from '../dsh/commands.ts'
import { BranchIcon } from '../dsh/icons.ts'
import type { Context } from '../dsh/types.ts'
import type { Kit } from '../state/kit.ts'
import { useObserved } from '../state/store.ts'
import { ChangesView } from './changes/changes.tsx'
import { AllAttempts } from './tree/all-attempts.tsx'
import { ViewerWindow } from './viewer-window.tsx'

export function ViewerDialog({ kit }: { kit: Kit }): ReactNode {
  const viewed = useObserved(kit.viewer.viewed)
  if (viewed?.view === 'tree') return <AllAttempts kit={kit} start={viewed} />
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

export function offerAllAttempts(ctx: Context, { t, viewer }: Kit): void {
  const command: Command = {
    name: 'attempts',
    label: () => t('tree.title'),
    icon: BranchIcon,
    available: () => true,
    ui: {
      kind: 'action',
      // After this returns, DSH moves the focus to the composer. The window comes last.
      run: ({ sessionId }, search) => void setTimeout(() => viewer.showTree({ sessionId, search })),
    },
  }
  offerCommand(ctx, command, () => t('tree.description'))
}
