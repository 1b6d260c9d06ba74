/** The plugin's browser half. Everything here is an effect of the plugin's context, and ends with it. */
import type { ReactNode } from 'react'
import { PLUGIN_NAME as NAME } from '../../recall/tombstone.ts'
import { useBackfill } from './state/backfill.ts'
import { decorate } from './dsh/decorate.ts'
import { Dialog } from './ui/dialog.tsx'
import type { Cell, Context, RowProps, SessionProps } from './dsh/types.ts'
import { EVENT_KIND } from './dsh/event-nodes.ts'
import { createKit, type Kit } from './state/kit.ts'
import { NoticeRow } from './ui/notice.tsx'
import { offerPicker } from './ui/picker.ts'
import { trimProjections } from './dsh/projections.tsx'
import { hideRecalledRows } from './dsh/rows.ts'
import { withAssembly, type Assembly } from './dsh/seams.ts'
import { addStyles } from './ui/styles/index.ts'
import { registerTail, useTail } from './state/tail.ts'
import { withRecallButton } from './ui/user-row.tsx'
import { WarningLines } from './ui/warning-lines.tsx'
import { DICTIONARIES } from './locale/words.ts'

const ROWS = 'conversation.chat.node'
const DOCK = 'conversation.input.dock'
const OVERLAY = 'shell.overlay'

export const inject = ['slots', 'locale', 'sessions']

export function apply(ctx: Context): void {
  ctx.effect(() => ctx.locale.register(NAME, DICTIONARIES))
  ctx.effect(addStyles)
  const kit = createKit(ctx, ctx.locale.bind(NAME))
  const { warnings } = kit

  fill(ctx, DOCK, { id: NAME }, ({ sessionId }: SessionProps) => (
    <WarningLines kit={kit} sessionId={sessionId} />
  ))
  ctx.slots.inject(OVERLAY, () => {
    warnings.setMet('missing.dialog', true)
    return ctx.slots.register({ name: OVERLAY, id: NAME, locale: NAME }, () => <Dialog kit={kit} />)
  })
  decorate<RowProps>(ctx, {
    slot: ROWS,
    cells: ['user', 'steering'],
    wrap: (shipped) => withRecallButton(kit, shipped),
    report: (isComplete) => warnings.setMet('missing.button', isComplete),
  })
  offerPicker(ctx, kit)
  withAssembly(ctx, (scope, assembly) => showRecalls(scope, assembly, kit))
}

function showRecalls(ctx: Context, assembly: Assembly, kit: Kit): void {
  ctx.effect(() => registerTail(assembly))
  ctx.effect(() => hideRecalledRows(assembly, (works) => kit.warnings.setMet('missing.rows', works)))
  trimProjections(ctx, assembly)
  fill(ctx, ROWS, { key: EVENT_KIND }, (props: RowProps) => (
    <NoticeRow kit={kit} tail={useTail(assembly, props.sessionId)} {...props} />
  ))
  // The dock is there whichever tab is open.
  fill(ctx, DOCK, { id: `${NAME}/backfill` }, (props: SessionProps) => {
    useBackfill(ctx.sessions, props, useTail(assembly, props.sessionId))
    return null
  })
}

function fill<Props>(ctx: Context, slot: string, cell: Cell, component: (props: Props) => ReactNode): void {
  ctx.slots.inject(slot, () => ctx.slots.register({ name: slot, locale: NAME, ...cell }, component))
}
