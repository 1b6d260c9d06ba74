/** The plugin's browser half. Everything here is an effect of the plugin's context, and ends with it. */
import { PLUGIN_NAME as NAME } from '../../recall/format/tombstone.ts'
import type { Context, SessionProps } from './dsh/types.ts'
import { DICTIONARIES } from './locale/words.ts'
import { createKit } from './state/kit.ts'
import { Dialog } from './ui/dialog.tsx'
import { offerPicker } from './ui/picker.ts'
import { joinRows } from './ui/rows.tsx'
import { addStyles } from './ui/styles/index.ts'
import { WarningLines } from './ui/warning-lines.tsx'

const DOCK = 'conversation.input.dock'
const OVERLAY = 'shell.overlay'

export const inject = ['slots', 'locale', 'sessions']

export function apply(ctx: Context): void {
  const { slots, locale } = ctx
  ctx.effect(() => locale.register(NAME, DICTIONARIES))
  ctx.effect(addStyles)
  const kit = createKit(ctx, locale.bind(NAME))

  slots.inject(DOCK, () =>
    slots.register({ name: DOCK, id: NAME, locale: NAME }, ({ sessionId }: SessionProps) => (
      <WarningLines kit={kit} sessionId={sessionId} />
    )),
  )
  slots.inject(OVERLAY, () => {
    kit.warnings.setMet('missing.dialog', true)
    return slots.register({ name: OVERLAY, id: NAME, locale: NAME }, () => <Dialog kit={kit} />)
  })
  joinRows(ctx, kit)
  offerPicker(ctx, kit)
}
