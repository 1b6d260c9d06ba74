/** Runs other programs, and installs those that the system has to provide. */
import { execFile, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'

export const PROJECT = resolve(import.meta.dirname, '../..')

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

export function findProgram(name: string) {
  const candidates = PATH.split(delimiter).map((folder) => join(folder, name))
  return candidates.find((path) => existsSync(path))
}

/** Tries to install a Debian package. The caller looks whether it has what it needs afterwards. */
export function tryAptInstall(name: string) {
  // Test files run side by side, so one may have to wait for another's install.
  const apt = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-o', 'DPkg::Lock::Timeout=600']
  const [program, ...args] = process.getuid?.() === 0 ? apt : ['sudo', '--non-interactive', ...apt]
  for (const command of [['update'], ['install', '--yes', '--no-install-recommends', name]]) {
    spawnSync(program, [...args, ...command], { stdio: ['ignore', 'inherit', 'inherit'] })
  }
}
