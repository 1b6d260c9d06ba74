/** `install.ts plugin [profile…]` installs or updates the plugin in DSH, and `install.ts command` the command. */
import { spawnSync } from 'node:child_process'
import { basename, delimiter, dirname, join } from 'node:path'
import { rootOf } from '../src/log/store/home.ts'
import { CLONE, pack } from './pack.ts'

const [what, ...profiles] = process.argv.slice(2)
if (what === 'command') installCommand()
else installPlugin(profiles.length > 0 ? profiles : ['web'])

function installCommand(): void {
  if (run('npm install --global --no-fund', pack(CLONE))) console.log('\nInstalled. Try: dsh-recall list')
  else process.exitCode = 1
}

function installPlugin(names: readonly string[]): void {
  const odd = names.find((name) => !/^\w[\w.-]*$/.test(name))
  if (odd !== undefined) {
    console.error(`${JSON.stringify(odd)} is no profile. Name web, desktop, headless or one of your own.`)
    process.exitCode = 2
    return
  }
  // pnpm looks for the tarball again whenever another plugin is added or removed, so it must outlive the clone.
  const tarball = pack(join(dirname(rootOf()), 'dsh-recall-kit'))
  for (const profile of names) {
    if (run(`dsh plugin --profile ${profile} add`, tarball)) {
      console.log(`\nInstalled in the profile ${profile}. Restart DSH.`)
      continue
    }
    // The `dsh` from npm refuses the profile `desktop`, and the desktop app installs its own only on request.
    console.error(`
The command dsh did not install the plugin in the profile ${profile}, for the reason above. DSH itself can:
open Plugins, choose Add plugin, and paste this path. If an older version is listed there, uninstall it first.

${tarball}
`)
    process.exitCode = 1
  }
}

/**
 * Runs a command on the tarball. On Windows `dsh` and `npm` are batch files, which need a shell. The command runs in
 * the tarball's folder, so that no path has to be quoted for that shell.
 */
function run(command: string, tarball: string): boolean {
  process.env.PATH = ownToolsLast()
  const line = `${command} ./${basename(tarball)}`
  return spawnSync(line, { cwd: dirname(tarball), shell: true, stdio: 'inherit' }).status === 0
}

/** npm puts the clone's Node and pnpm first. But a profile must go on with the pnpm that made it, if the user has one. */
function ownToolsLast(): string {
  const tools = join(CLONE, 'node_modules', '.bin')
  const others = (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== tools)
  return [...others, tools].join(delimiter)
}
