import { execSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

export const CLONE = resolve(import.meta.dirname, '..')

/**
 * Builds and packs the package into `folder`, and gives the tarball's path. Each build gets a name of its own, because
 * pnpm, which installs DSH's plugins, never reads a path again once it has installed from it.
 */
export function pack(folder: string): string {
  // The build is our own `prepack` script, which must run even where the user has turned scripts off.
  const printed = execSync('npm pack --silent --ignore-scripts=false', {
    cwd: CLONE,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const name = printed.trim().split('\n').at(-1)
  const bytes = readFileSync(join(CLONE, name))
  const tarball = join(folder, name.replace(/\.tgz$/, `-${hash('sha256', bytes).slice(0, 8)}.tgz`))
  mkdirSync(folder, { recursive: true })
  writeFileSync(tarball, bytes)
  rmSync(join(CLONE, name))
  return tarball
}
