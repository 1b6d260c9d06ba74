/** Packs the plugin, and installs it into a DSH home as a user does. */
import { cp, mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { PROJECT, run } from '../programs.ts'
import { CACHE, cached } from './cache.ts'
import { LINE } from './lines.ts'
import { dshScript } from './runtime.ts'

export { PROJECT, run }

const manifest = JSON.parse(await readFile(join(PROJECT, 'package.json'), 'utf8'))

/** Prose does not change what DSH runs. The release test packs it all. */
const SHIPPED = manifest.files.filter((name) => !/^(dist|docs|examples)|\.md$/.test(name))
const SOURCES = ['src/**', 'package.json', 'tsup.config.ts', ...SHIPPED.map((name) => `${name}{,/**}`)]

/** What every `dsh` process gets. */
export const DSH_ENV = {
  DSH_TELEMETRY_DISABLED: '1',
  NODE_COMPILE_CACHE: join(CACHE, 'compiled'),
  // pnpm would hard-link a plugin between homes, and DSH 0.2 reloads a plugin whose link count changes.
  pnpm_config_package_import_method: 'copy',
}

/** Runs `dsh plugin` on a profile of a home. */
export async function dshPlugin(home: string, args: string[], { line = LINE, profile = 'web' } = {}) {
  await mkdir(home, { recursive: true })
  const command = [await dshScript(line), 'plugin', '--profile', profile, ...args]
  return run(process.execPath, command, { cwd: home, env: { ...DSH_ENV, DSH_HOME: home } })
}

/** `spec` is a tarball or a folder. */
export const addPlugin = (home: string, spec: string, line = LINE) => dshPlugin(home, ['add', spec], { line })

export interface Prepared {
  /** The built package as a folder, without its dependencies. */
  readonly packageFolder: string
  readonly tarball: string
  /** A home with the tarball installed, to be copied. */
  readonly template: string
}

/** Builds, packs and installs today's source, unless that has been done. The project's own `dist` is left alone. */
export async function prepare(line = LINE): Promise<Prepared> {
  const packed = await cached('plugin', SOURCES, pack)
  const tarball = join(packed, `${manifest.name}-${manifest.version}.tgz`)
  const template = await cached(`home-${line.version}`, SOURCES, (home) => addPlugin(home, tarball, line))
  return { packageFolder: join(packed, 'package'), tarball, template }
}

async function pack(folder: string) {
  const stage = join(folder, 'package')
  await run('tsup', ['--out-dir', join(stage, 'dist'), '--no-dts'])
  for (const name of SHIPPED) await cp(join(PROJECT, name), join(stage, name), { recursive: true })
  await writeFile(join(stage, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }, null, 2))
  await run('tar', ['-czf', `${manifest.name}-${manifest.version}.tgz`, 'package'], { cwd: folder })
}
