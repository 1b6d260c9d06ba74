#!/usr/bin/env node
import { enableCompileCache } from 'node:module'
import { capYoungGeneration } from './young-generation.ts'

enableCompileCache()
capYoungGeneration()

const { run } = await import('./run.ts')
process.exitCode = await run(process.argv.slice(2), process)
