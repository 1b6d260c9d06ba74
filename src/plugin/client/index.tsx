/** The plugin's browser half. Everything here is an effect of the plugin's context, and ends with it. */
import { addToSlot } from './dsh/decorate.ts'
import { translator } from './dsh/locale.ts'
import { forgetSeamStates } from './dsh/seams.ts'
import type { Context, SessionProps } from './dsh/types.ts'
import { createKit } from './state/kit.ts'
import { Dialog } from './ui/dialog.tsx'
import { offerPicker } from './ui/picker.ts'
import { offerRescue } from './ui/rescue/index.tsx'
import { joinRows } from './ui/rows.tsx'
import { addStyles } from './ui/styles/index.ts'
import { offerViews, ViewerDialog } from './ui/viewer.tsx'
import { WarningLines } from './ui/warning-lines.tsx'

export { seamStates } from './dsh/seams.ts'

export const inject = ['slots', 'locale', 'sessions']

export function apply(ctx: Context): void {
  forgetSeamStates()
  ctx.effect(addStyles)
  const kit = createKit(ctx, translator(ctx))
  ctx.effect(() => kit.warnings.followSeams())

  addToSlot(ctx, 'warningSlot', ({ sessionId }: SessionProps) => (
    <WarningLines kit={kit} sessionId={sessionId} />
  ))
  addToSlot(ctx, 'dialogSlot', () => (
    <>
      <ViewerDialog kit={kit} />
      <Dialog kit={kit} />
    </>
  ))
  joinRows(ctx, kit)
  offerPicker(ctx, kit)
  offerViews(ctx, kit)
  offerRescue(ctx, kit)
}
