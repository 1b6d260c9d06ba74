import { cp } from 'node:fs/promises'
import { join } from 'node:path'
import type { Dsh } from './dsh.ts'

/** Adds a host plugin from the folder `plugins`. It is copied, or DSH would take it for a part of our package. */
export async function addTestPlugin(dsh: Dsh, id: string) {
  const folder = join(dsh.home, 'test-plugins')
  await cp(join(import.meta.dirname, 'plugins'), folder, { recursive: true })
  await dsh.addRow({ insert: [{ id, name: join(folder, `${id}.mjs`) }] })
}
