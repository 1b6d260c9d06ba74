import { addTestPlugin } from './add-plugin.ts'
import type { Dsh } from './dsh.ts'

/** Puts on the host of real DSH 0.2.1 the shapes that later versions have. Call it in `beforeBoot`. */
export async function addLaterHost(dsh: Dsh) {
  await addTestPlugin(dsh, 'later-host')
  // After 0.2.2-alpha.2, the model may write a file that it has not read.
  await dsh.addRow({ id: 'fs-observation-policy', disabled: true })
}
