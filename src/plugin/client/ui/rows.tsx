/** Puts the plugin into the conversation's rows. */
import { addToSlot, decorate } from '../dsh/decorate.ts'
import { hideRecalled } from '../dsh/hiding.tsx'
import { DROPPED_TURN_KIND, NOTICE_KIND } from '../dsh/notice-node.ts'
import type { Context, RowProps } from '../dsh/types.ts'
import { Focus } from '../state/focus.ts'
import type { Kit } from '../state/kit.ts'
import type { ViewNotice } from '../../../conversation/view.ts'
import type { DropMark } from '../../../conversation/drop-marks.ts'
import { DroppedTurnRow } from './drop/mark.tsx'
import { toolRow, type ToolRowProps } from './drop/tool-row.tsx'
import { humanRow, triggerRow, type MessageRowProps } from './message-row.tsx'
import { NoticeRow } from './notice.tsx'
import { failedTurnRow, type FailedTurnProps } from './rescue/failed-turn.tsx'
import { joinSteering } from './steering-row.tsx'
import { turnEndRow, type TurnEndProps } from './turn-end-row.tsx'

export function joinRows(ctx: Context, shared: Kit): void {
  const kit = { ...shared, focus: new Focus() }
  hideRecalled(ctx, kit.views)
  decorate<MessageRowProps>(ctx, 'messageRows', (shipped) => humanRow(kit, shipped))
  decorate<MessageRowProps>(ctx, 'triggerRows', (shipped) => triggerRow(kit, shipped))
  decorate<TurnEndProps>(ctx, 'turnEndRows', (shipped) => turnEndRow(kit, shipped))
  decorate<FailedTurnProps>(ctx, 'failedTurnRows', (shipped) => failedTurnRow(kit, shipped))
  decorate<ToolRowProps>(ctx, 'toolRows', (shipped) => toolRow(kit, shipped))
  joinSteering(ctx, kit)
  addToSlot(ctx, 'noticeRow', (props: RowProps<ViewNotice>) => <NoticeRow kit={kit} {...props} />, {
    key: NOTICE_KIND,
  })
  addToSlot(ctx, 'noticeRow', (props: RowProps<DropMark>) => <DroppedTurnRow kit={kit} {...props} />, {
    key: DROPPED_TURN_KIND,
  })
}
