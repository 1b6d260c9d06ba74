import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll } from 'vitest'
import { encodeLog, textOf } from '../../src/log/index.ts'
import { logName, sessionPath } from '../../src/log/names.ts'
import { deriveMessages, loadLog } from '../../src/surface-fold/index.ts'

/** Gives a function that stores a story as the only session of a new home. */
export function useHomes() {
  const scratch = mkdtempSync(join(tmpdir(), 'dsh-recall-'))
  afterAll(() => rmSync(scratch, { recursive: true }))
  return ({ header, events }, encoding = 'zstd', bytes = encodeLog(header, events, encoding)) => {
    const home = mkdtempSync(join(scratch, 'home-'))
    const folder = join(home, 'sessions', sessionPath(header))
    const file = join(folder, logName({ version: header.version, encoding }))
    mkdirSync(folder, { recursive: true })
    writeFileSync(file, bytes)
    return { home, folder, file, bytes }
  }
}

/** What people typed that the model still has as messages. Throws unless DSH opens the log with no complaint. */
export async function promptsIn(file) {
  const { problems, surface } = await loadLog(file)
  if (problems.length > 0) throw new Error(JSON.stringify(problems))
  return deriveMessages(surface)
    .filter(({ source }) => source.kind === 'user')
    .map(({ content }) => textOf(content))
}
