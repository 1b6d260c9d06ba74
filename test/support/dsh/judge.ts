/** DSH 0.2's own store, upgrade and state projections, as the judge of whether a log opens. No server is started. */
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import { encodeLog, type SessionEvent, type SessionHeader } from '../../../src/log/index.ts'
import { importDsh, jsonlStore, PROJECTIONS } from './insides.ts'

const { Context } = await importDsh('cordis')
const { SessionStore, interruptedTurnClosers } = await importDsh('dsh-session')
const { imageOffloadProjection } = await importDsh('dsh-compaction-image-offload/projection')

/** A stored log of any format, plain or zstd, or what it would hold. */
export type Log = Uint8Array | string | { header: SessionHeader; events: readonly SessionEvent[] }

export interface Opened {
  readonly ok: true
  /** In format v4, as are the events. */
  readonly header: object
  /** As stored or upgraded, without what DSH appends as it opens a log. */
  readonly events: readonly SessionEvent[]
  /** The seqs of the surface, once an open turn has been closed. */
  readonly nodes: readonly number[]
  /** The model's history. */
  readonly messages: readonly object[]
  /** What the page is told: `title`, `todos`, `plan`, `goal`, `turnOutline`, `contextBreakdown` and so on. */
  readonly projections: Record<string, unknown>
  /** The v4 log as DSH has left it, which is what it would append to. */
  readonly bytes: Buffer
}

export interface Refused {
  readonly ok: false
  /** Reading and upgrading the log; folding it into state; or storing the upgrade and what opening appends. */
  readonly stage: 'store' | 'state' | 'write'
  readonly error: string
}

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

const states = new Context()
await states.plugin((await importDsh('dsh-session-projection')).default)
for (const projection of PROJECTIONS) states.sessionProjections.register(projection)

/** Opens a session in a `sessions` folder. DSH writes as it opens one, so pass a copy if the bytes matter. */
export async function judgeStored(root: string, id: string): Promise<Opened | Refused> {
  const compression = globSync('*/*/session*.jsonl', { cwd: root }).length > 0 ? 'none' : 'zstd'
  const ctx = new Context()
  let stage: Refused['stage'] = 'store'
  try {
    await ctx.plugin(SessionStore)
    await ctx.plugin(jsonlStore, { root, compression })
    ctx.sessions.registerMessageProjection(imageOffloadProjection)
    // DSH first looks at a session, and then takes it for writing.
    const { values } = await withSession(ctx, id, 'read', ({ session, seed }) => {
      stage = 'state'
      return states.sessionProjections.hydrate(session, {}, seed, 0)
    })
    stage = 'write'
    const { session, events } = await withSession(ctx, id, 'write', async (restored, handle) => {
      await handle.append(restored.session.snapshotEvents(restored.events.length))
      return restored
    })
    const { header, surface } = session
    const bytes = readFileSync(
      jsonlStore.generationLogPath(root, header.cwd, id, header.version, compression),
    )
    const messages = session.deriveMessages()
    return { ok: true, header, events, nodes: [...surface.nodes], messages, projections: values, bytes }
  } catch (error) {
    return { ok: false, stage, error: error.message }
  } finally {
    await ctx.fiber.dispose()
  }
}

async function withSession(ctx, id: string, access: 'read' | 'write', use) {
  const handle = await ctx.sessionPersistence.open(id, access)
  try {
    const { events, eventState } = await handle.read()
    const seed = events.concat(interruptedTurnClosers(events))
    const { header, inheritedEventCount } = handle
    const meta = structuredClone(header)
    const session = ctx.sessions.prepare(id, { seed, meta, inheritedEventCount, eventState })
    return await use({ session, events, seed }, handle)
  } finally {
    await handle.close()
  }
}

const ZSTD_MAGIC = Buffer.from('28b52ffd', 'hex')

/** Writes a log where its header says that it belongs, and gives its id. */
export function place(log: Log, root: string) {
  const bytes = Buffer.from(log.header ? encodeLog(log.header, log.events, 'plain') : log)
  const compression = bytes.subarray(0, 4).equals(ZSTD_MAGIC) ? 'zstd' : 'none'
  const { id, cwd, version } = addressOf(bytes, compression)
  const path = jsonlStore.generationLogPath(root, cwd, id, version, compression)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, bytes)
  return id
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
