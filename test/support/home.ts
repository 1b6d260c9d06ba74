import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { encodeLog } from '../../src/log/index.ts'
import { logName, sessionPath } from '../../src/log/store/names.ts'

/** An empty DSH home that lasts as long as the current test. */
export function scratchHome() {
  const home = mkdtempSync(join(tmpdir(), 'dsh-recall-'))
  // A test that makes very many homes may remove each one itself.
  onTestFinished(() => rmSync(home, { recursive: true, force: true }))

  /** Writes a file below the home, and gives its path. */
  const write = (name: string, content: string | Uint8Array) => {
    const file = join(home, name)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content)
    return file
  }
  /** Stores a session where DSH would, or else in `folder` below the root. `bytes` take the place of its own. */
  const store = (
    { header, events },
    { encoding = 'zstd', folder = sessionPath(header), bytes = encodeLog(header, events, encoding) } = {},
  ) => write(join('sessions', folder, logName({ ...header, encoding })), bytes)
  return { home, write, store }
}

export const plainText = ({ header, events }) => encodeLog(header, events, 'plain').toString()

/** The same events, as the log of a subagent. */
export const asSubagent = ({ header, events }, parentSession: string) => ({
  header: { ...header, parentSession, origin: 'subagent', delegationDepth: 1 },
  events,
})
