#!/usr/bin/env node
// An older Node has to get as far as the check of its version, so nothing new is imported by name here.
import module from 'node:module'
import { capYoungGeneration } from './young-generation.ts'

const OLDEST_NODE = '22.19'

if (process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) < 0) {
  process.stderr.write(
    `error: dsh-recall needs Node ${OLDEST_NODE} or later, and this is ${process.versions.node}\n`,
  )
  process.exit(1)
}

module.enableCompileCache()
capYoungGeneration()

const { run } = await import('./run.ts')
process.exitCode = await run(process.argv.slice(2), process)
