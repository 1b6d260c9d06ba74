import { randomUUID } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Dsh } from './dsh.ts'
import { call } from './mock-model.ts'

/** The call that starts a real background job, which waits for `finish`, prints `word` and ends. */
export function gatedJob(dsh: Dsh, word: string) {
  const gate = `gate-${randomUUID()}`
  // It also ends when the project is removed, so that a job which outlives a killed DSH does not run for ever.
  const command = `while [ ! -e ${gate} ] && [ -d "$PWD" ]; do sleep 0.02; done; echo ${word}`
  return {
    call: call('bash', { command, description: `Wait for ${word}`, run_in_background: true }),
    finish: () => writeFile(join(dsh.project, gate), ''),
  }
}
