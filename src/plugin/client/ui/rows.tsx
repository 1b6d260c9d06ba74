/** Puts the plugin into the conversation's rows. */
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import { decorate } from '../dsh/decorate.ts'
import { hideRecalled } from '../dsh/hiding.tsx'
import { NOTICE_KIND } from '../dsh/notice-node.ts'
import { ROWS } from '../dsh/rows.tsx'
import type { Context, RowProps } from '../dsh/types.ts'
import { Focus } from '../state/focus.ts'
import type { Kit } from '../state/kit.ts'
import type { ViewNotice } from '../../../conversation/view.ts'
import { Views } from '../state/views.ts'
import { humanRow, triggerRow, type MessageRowProps } from './message-row.tsx'
import { NoticeRow } from './notice.tsx'
import { turnEndRow, type TurnEndProps } from './turn-end-row.tsx'

export function joinRows(ctx: Context, shared: Kit): void {
  const { warnings } = shared
  const kit = { ...shared, views: new Views(warnings), focus: new Focus() }
  hideRecalled(ctx, kit.views, (works) => warnings.setMet('missing.rows', works))
  decorate<MessageRowProps>(ctx, {
    slot: ROWS,
    cells: ['user', 'steering'],
    wrap: (shipped) => humanRow(kit, shipped),
    report: (works) => warnings.setMet('missing.button', works),
  })
  // Before DSH 0.2, what begins a turn is drawn like any other context.
  decorate<MessageRowProps>(ctx, {
    slot: ROWS,
    cells: ['turn-trigger', 'context'],
    wrap: (shipped) => triggerRow(kit, shipped),
  })
  decorate<TurnEndProps>(ctx, {
    slot: ROWS,
    cells: ['turn-tail'],
    wrap: (shipped) => turnEndRow(kit, shipped),
  })
  ctx.slots.inject(ROWS, () =>
    ctx.slots.register(
      { name: ROWS, key: NOTICE_KIND, locale: PLUGIN_NAME },
      (props: RowProps<ViewNotice>) => <NoticeRow kit={kit} {...props} />,
    ),
  )
}
