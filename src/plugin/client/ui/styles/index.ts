import { PLUGIN_NAME } from '../../../../recall/format/tombstone.ts'
import type { Dispose } from '../../dsh/types.ts'
import { attempts } from './attempts.ts'
import { buttons } from './buttons.ts'
import { composer } from './composer.ts'
import { dialog } from './dialog.ts'
import { drop } from './drop.ts'
import { editor } from './editor.ts'
import { notice } from './notice.ts'
import { rescue } from './rescue.ts'
import { viewer } from './viewer.ts'

/** Colours are DSH's tokens, which follow its theme. Sizes are those of the rows and buttons beside ours. */
const CSS = [buttons, attempts, notice, dialog, editor, composer, viewer, drop, rescue].join('')

export function addStyles(): Dispose {
  const style = document.createElement('style')
  // DSH gives a style without an owner to the next plugin that loads, and removes it with that plugin.
  style.dataset.plugin = PLUGIN_NAME
  style.textContent = CSS
  document.head.append(style)
  return () => style.remove()
}
