/** DSH 0.2's own store, upgrade and state projections, as the judge of whether a log opens. No server is started. */
import { existsSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import type { SessionEvent, SessionHeader } from '../../../src/log/index.ts'
import { type Opened, type Refused, installedDsh } from '../../../src/testing/dsh/judge.ts'
import { resolverIn } from '../../../src/testing/dsh/packages.ts'
import { lineNamed } from './lines.ts'
import { installDsh } from './runtime.ts'

const FOLDER = await installDsh(lineNamed('0.2'))

/** What the test kit takes as its `dsh`. */
export const dsh02 = await installedDsh(FOLDER)

/** Imports one of DSH 0.2's packages, such as `dsh-token-meter`. */
export const importDsh = (name: string) => import(resolverIn(FOLDER)(name))

/** A stored log of any format, plain or zstd, or what it would hold. */
export type Log = Uint8Array | string | { header: SessionHeader; events: readonly SessionEvent[] }

/** DSH flushes what it writes, which costs nothing in memory. */
const SCRATCH = existsSync('/dev/shm') ? '/dev/shm' : tmpdir()

/** Opens a log as DSH does to continue its session. The upgrade of a parent reads its subagents' logs: pass `children`. */
export async function judge(log: Log, { children = [] as Log[] } = {}): Promise<Opened | Refused> {
  const root = mkdtempSync(join(SCRATCH, 'dsh-judge-'))
  try {
    for (const child of children) place(child, root)
    return await judgeStored(root, place(log, root))
  } finally {
    rmSync(root, { recursive: true })
  }
}

/** The same, for a log that has to open. Throws DSH's reason if it does not. */
export async function opened(log: Log, options = {}): Promise<Opened> {
  const verdict = await judge(log, options)
  if (!verdict.ok) throw new Error(`DSH 0.2 refuses the log (${verdict.stage}): ${verdict.error}`)
  return verdict
}

/** Opens a session in a `sessions` folder. DSH writes as it opens one, so pass a copy if the bytes matter. */
export const judgeStored = (root: string, id: string) => dsh02.openStored(root, id)

const ZSTD_MAGIC = Buffer.from('28b52ffd', 'hex')

/** Writes a log where its header says that it belongs, and gives its id. */
export function place(log: Log, root: string) {
  if (log.header) return dsh02.store(root, log)
  const stored = Buffer.from(log)
  const compression = stored.subarray(0, 4).equals(ZSTD_MAGIC) ? 'zstd' : 'none'
  return dsh02.store(root, { header: addressOf(stored, compression), stored, compression })
}

/** A log with a damaged header is put somewhere all the same, so that the refusal is DSH's. */
function addressOf(bytes: Buffer, compression: string) {
  let header
  try {
    // A later frame may be torn, and the header has the first to itself.
    const end = bytes.indexOf(ZSTD_MAGIC, 1)
    const start =
      compression === 'zstd' ? zstdDecompressSync(end < 0 ? bytes : bytes.subarray(0, end)) : bytes
    header = JSON.parse(start.toString('utf8', 0, start.indexOf('\n')))
  } catch {}
  const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined)
  const version = Number.isSafeInteger(header?.version) && header.version >= 0 ? header.version : 4
  return { id: text(header?.id) ?? 'unnamed', cwd: text(header?.cwd), version }
}
