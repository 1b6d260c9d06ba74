/**
 * Builds and packs the package, and prints the tarball's path. Each build gets a name of its own, because pnpm, which
 * installs DSH's plugins, never reads a path again once it has installed from it.
 */
import { execSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { readFileSync, renameSync } from 'node:fs'
import { resolve } from 'node:path'

const printed = execSync('npm pack --silent', { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] })
const packed = resolve(printed.trim().split('\n').at(-1))
const named = packed.replace(/\.tgz$/, `-${hash('sha256', readFileSync(packed)).slice(0, 8)}.tgz`)
renameSync(packed, named)
console.log(named)
