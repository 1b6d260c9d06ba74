/** Finds or installs a Chromium, and starts it cut off from everything but loopback. */
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, dirname, join } from 'node:path'
import { chromium, type Browser } from 'playwright-core'
import { tryAptInstall } from '../programs.ts'

const SETTING = 'DSH_RECALL_CHROMIUM'
/** It opens a page with a third less work than the whole browser, which also draws a window around it. */
const HEADLESS_SHELL = 'chromium-headless-shell'
const PROGRAMS = [HEADLESS_SHELL, 'chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']

const OFFLINE_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--disable-gpu',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
]

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: chromiumPath(), args: OFFLINE_FLAGS })
}

/** Throws when there is no browser to be had, so that a test which needs one fails. */
export function chromiumPath(env = process.env): string {
  const chosen = env[SETTING]
  if (chosen) {
    if (!existsSync(chosen)) throw new Error(`${SETTING} names ${chosen}, which does not exist`)
    return chosen
  }
  for (const install of [() => tryAptInstall(HEADLESS_SHELL), installPlaywrightBuild]) {
    if (findInstalled(env) === undefined) install()
  }
  const found = findInstalled(env)
  if (found === undefined) throw new Error(`Could not install Chromium. Set ${SETTING} to its program.`)
  return found
}

function findInstalled(env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter)
  const onPath = PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)))
  return [...onPath, chromium.executablePath()].find((path) => existsSync(path))
}

function installPlaywrightBuild(): void {
  const manifest = createRequire(import.meta.url).resolve('playwright-core/package.json')
  const command = [join(dirname(manifest), 'cli.js'), 'install', '--no-shell', 'chromium']
  spawnSync(process.execPath, command, { stdio: ['ignore', 'inherit', 'inherit'] })
}
