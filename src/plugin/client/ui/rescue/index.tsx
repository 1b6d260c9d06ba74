/** Puts the rescue of sessions into DSH's page. */
import { PLUGIN_NAME } from '../../../../recall/format/tombstone.ts'
import { addToSlot } from '../../dsh/decorate.ts'
import type { Context, SessionProps } from '../../dsh/types.ts'
import type { Kit } from '../../state/kit.ts'
import { HomePage } from './home-page.tsx'
import { RefusedSession } from './refused-session.tsx'

/** After DSH's own sections. */
const SECTION_ORDER = 90

export function offerRescue(ctx: Context, kit: Kit): void {
  const page = () => <HomePage kit={kit} />
  addToSlot(ctx, 'rescueSlot', (props: SessionProps) => <RefusedSession kit={kit} {...props} />, {
    id: `${PLUGIN_NAME}-rescue`,
  })
  addToSlot(ctx, 'settingsPage', page, {
    id: PLUGIN_NAME,
    order: SECTION_ORDER,
    label: () => kit.t('home.label'),
  })
  addToSlot(ctx, 'pluginPage', page, { key: PLUGIN_NAME })
}
