/** Puts DSH on this machine, and the packed plugin into a DSH home. */
import { execFile } from 'node:child_process'
import { cp, mkdir, readFile, writeFile } from 'node:fs/promises'
import { delimiter, dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'

export const PROJECT = resolve(import.meta.dirname, '../../..')

/** The DSH that the lockfile pins. */
export const PINNED_DSH = join(PROJECT, 'test/dsh')

/** The stages of DSH's format upgrade that the lockfile pins. */
export const UPGRADE_STAGES = join(PROJECT, 'test/dsh-upgrade')

/** Set `DSH_BIN` to the `dsh` program of another install, and the real-DSH tests run that one. */
export const DSH_BIN = resolve(process.env.DSH_BIN ?? join(PINNED_DSH, 'node_modules/.bin/dsh'))

/** Children get this very Node, and the project's pnpm. */
export const PATH = [dirname(process.execPath), join(PROJECT, 'node_modules/.bin'), process.env.PATH].join(
  delimiter,
)

/** Runs a program to its end and gives its output. A failure's message holds all that it printed. */
export async function run(program: string, args: string[], { cwd = PROJECT, env = {} } = {}) {
  try {
    const options = { cwd, env: { ...process.env, PATH, ...env }, maxBuffer: Infinity }
    return (await promisify(execFile)(program, args, options)).stdout
  } catch (cause) {
    throw new Error(`${cause.message}\n${cause.stdout ?? ''}`, { cause })
  }
}

function assertNodeVersion() {
  const [major, minor] = process.versions.node.split('.').map(Number)
  if (major > 22 || (major === 22 && minor >= 19)) return
  throw new Error(
    `DSH needs Node 22.19 or later, and this is ${process.version}. ` +
      'Start from an npm script, which uses the Node in node_modules. If that one is missing, run `npm rebuild node`.',
  )
}

/** Installs the pinned DSH and upgrade stages. pnpm returns at once when they are there already. */
export async function installDsh() {
  assertNodeVersion()
  for (const cwd of [PINNED_DSH, UPGRADE_STAGES]) {
    await run('pnpm', ['install', '--frozen-lockfile', '--config.confirm-modules-purge=false'], { cwd })
  }
}

/** Builds and packs the plugin inside `folder`, leaving the project's own `dist` alone. Gives the tarball. */
export async function packPlugin(folder: string) {
  const stage = join(folder, 'package')
  const manifest = JSON.parse(await readFile(join(PROJECT, 'package.json'), 'utf8'))
  await run('tsup', ['--out-dir', join(stage, 'dist'), '--no-dts'])
  for (const file of manifest.files.filter((name) => name !== 'dist')) {
    await cp(join(PROJECT, file), join(stage, file), { recursive: true })
  }
  // The stage holds built files only, so there is nothing for a pack script to do.
  await writeFile(join(stage, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }, null, 2))
  await run('npm', ['pack', '--pack-destination', folder], { cwd: stage })
  return join(folder, `${manifest.name}-${manifest.version}.tgz`)
}

/** Installs a plugin as a user does. `spec` is a tarball or a folder. */
export async function addPlugin(home: string, spec: string) {
  await mkdir(home, { recursive: true })
  await run(DSH_BIN, ['plugin', '--profile', 'web', 'add', spec], {
    cwd: home,
    env: { DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1' },
  })
}

export interface Prepared {
  /** The built package as a folder, without its dependencies. */
  readonly packageFolder: string
  readonly tarball: string
  /** A DSH home with the tarball installed, for each `Dsh` to copy. */
  readonly template: string
}

/** Everything that is done once, however many DSHs are started. It all goes into `folder`. */
export async function prepare(folder: string): Promise<Prepared> {
  const [tarball] = await Promise.all([packPlugin(folder), installDsh()])
  const template = join(folder, 'template')
  await addPlugin(template, tarball)
  return { packageFolder: join(folder, 'package'), tarball, template }
}
