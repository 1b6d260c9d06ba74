/** The package as someone else gets it: from a repository or a tarball, in a folder outside the checkout. */
import { cp, mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { PROJECT, run } from '../support/dsh/install.ts'

/** An install from git builds the package, with all its tools. */
export const BUILD_TIMEOUT = 10 * 60_000

const SOURCES = ['src', 'package.json', 'package-lock.json', 'tsconfig.json', 'tsup.config.ts', 'scripts']
const SHIPPED = ['README.md', 'README.zh.md', 'LICENSE', ...manifest.files.filter((name) => name !== 'dist')]

export function useRelease() {
  const release = { folder: '', clone: '', printed: '', tarball: '', gitUrl: '' }
  beforeAll(async () => {
    const folder = await realpath(await mkdtemp(join(tmpdir(), 'dsh-recall-release-')))
    const cwd = join(folder, 'repository')
    for (const name of [...SOURCES, ...SHIPPED])
      await cp(join(PROJECT, name), join(cwd, name), { recursive: true })
    const git = (...args) =>
      run('git', ['-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args], { cwd })
    await git('init')
    await git('add', '.')
    await git('commit', '--no-gpg-sign', '--message', 'Release')

    await symlink(await realpath(join(PROJECT, 'node_modules')), join(cwd, 'node_modules'), 'junction')
    const printed = await run('sh', ['-c', 'npm run -s tarball 2>&1'], { cwd })
    const tarball = printed.trim().split('\n').at(-1)
    Object.assign(release, { folder, clone: cwd, printed, tarball, gitUrl: `git+${pathToFileURL(cwd).href}` })
  }, BUILD_TIMEOUT)
  afterAll(() => rm(release.folder, { recursive: true, force: true }))
  return release
}

/** A new project that depends on `spec`, and on what the test kit needs. */
export async function newProject(folder: string, spec: string) {
  await mkdir(folder)
  await writeFile(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }))
  await run('npm', ['install', spec, `fast-check@${manifest.devDependencies['fast-check']}`], { cwd: folder })
  return folder
}
