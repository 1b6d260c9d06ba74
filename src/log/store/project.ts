/** Reads the files in a session's folder, so that a patch can be placed against them. It never writes one. */
import { isUtf8 } from 'node:buffer'
import { existsSync } from 'node:fs'
import { lstat, readFile, realpath } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { isInside, pathIn } from '../paths.ts'

/** A larger file is left out of a patch. */
export const MOST_FILE_BYTES = 8 * 2 ** 20

export async function openProject(given: string) {
  const folder = await withoutLinks(resolve(given))
  const top = repositoryAround(folder) ?? folder
  return {
    prefix: top === folder ? '' : `${pathIn(top, folder)}/`,

    async locate(path: string): Promise<{ path: string; isInside: boolean }> {
      // The log of another system may name a place that this one would take for a relative path.
      const isForeign = /^[a-z]:\//i.test(path) && resolve(path) === resolve('.', `./${path}`)
      if (isForeign) return { path, isInside: false }
      const file = await withoutLinks(resolve(folder, path))
      const spelled = pathIn(folder, file)
      // Git refuses a whole patch that has one path in its own folder.
      return { path: spelled, isInside: isInside(folder, file) && !/(?:^|\/)\.git\//i.test(spelled) }
    },

    async read(path: string): Promise<string | null | undefined> {
      try {
        const stats = await lstat(join(folder, path))
        if (!stats.isFile() || stats.size > MOST_FILE_BYTES) return undefined
        const bytes = await readFile(join(folder, path))
        return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined
      } catch (error) {
        return (error as NodeJS.ErrnoException).code === 'ENOENT' ? null : undefined
      }
    },

    isOlder: (path: string, time: number): Promise<boolean> =>
      lstat(resolve(folder, path)).then(
        ({ mtimeMs }) => mtimeMs < time,
        () => false,
      ),
  }
}

/** The real path. Of a file that is not there, the links in the folders above it are followed. */
function withoutLinks(path: string): Promise<string> {
  const above = dirname(path)
  return realpath(path).catch(async () =>
    above === path ? path : join(await withoutLinks(above), basename(path)),
  )
}

function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder))
}
