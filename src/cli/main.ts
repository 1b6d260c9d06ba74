#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8'
import { run } from './run.ts'

// Left alone, V8 grows its young generation by over 100 MiB while a log streams through, and gains little by it.
setFlagsFromString('--semi-space-growth-factor=1')

process.exitCode = await run(process.argv.slice(2), process)
