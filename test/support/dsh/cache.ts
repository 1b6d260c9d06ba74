/** Folders that are made once for given inputs, and kept under `node_modules/.cache`. */
import { createHash } from 'node:crypto'
import { existsSync, globSync, readFileSync, statSync } from 'node:fs'
import { mkdir, mkdtemp, readdir, realpath, rename, rm, stat, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import { PROJECT } from '../programs.ts'

export const CACHE = join(await realpath(join(PROJECT, 'node_modules')), '.cache/dsh-recall-kit')

/** No run lasts this long, so an entry that has not been asked for since is not in use. */
const IDLE_MS = 6 * 60 * 60_000

/**
 * The folder that `fill` makes from the project's files that match `inputs`. It is filled under another name and
 * then renamed, so runs side by side never see half of one, and what it holds must not name its own path.
 */
export async function cached(kind: string, inputs: string[], fill: (folder: string) => Promise<unknown>) {
  const shelf = join(CACHE, kind)
  const folder = join(shelf, digest(inputs))
  if (!existsSync(folder)) {
    await mkdir(shelf, { recursive: true })
    await dropIdle(shelf)
    const draft = await mkdtemp(`${folder}-`)
    try {
      await fill(draft)
      await rename(draft, folder)
    } catch (error) {
      await remove(draft)
      if (!existsSync(folder)) throw error
    }
  }
  await utimes(folder, new Date(), new Date())
  return folder
}

function digest(patterns: string[]) {
  const hash = createHash('sha256')
  for (const name of globSync(patterns, { cwd: PROJECT }).toSorted()) {
    const path = join(PROJECT, name)
    if (statSync(path).isFile()) hash.update(`${name}\0`).update(readFileSync(path))
  }
  return hash.digest('hex').slice(0, 16)
}

async function dropIdle(shelf: string) {
  for (const name of await readdir(shelf)) {
    const entry = await stat(join(shelf, name)).catch(() => undefined)
    if (entry && Date.now() - entry.mtimeMs > IDLE_MS) await remove(join(shelf, name))
  }
}

const remove = (path: string) => rm(path, { recursive: true, force: true })
