/** An installed DSH 0.2's own store, upgrade and state projections, as the judge of a log. No server is started. */
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { encodeLog } from '../../log/codec/encode.ts'
import type { Message, SessionEvent, SessionHeader } from '../../log/events.ts'
import { loadPackages } from './packages.ts'
import type { Compression, Context, Handle, Packages, Session } from './types.ts'

export interface Opened {
  readonly ok: true
  /** In format v4, as are the events. */
  readonly header: SessionHeader
  /** As stored or upgraded, without what DSH appends as it opens a log. */
  readonly events: readonly SessionEvent[]
  /** The seqs of the surface, once an open turn has been closed. */
  readonly nodes: readonly number[]
  /** The model's history. */
  readonly messages: readonly Message[]
  /** What the page is told: `title`, `todos`, `plan`, `goal`, `turnOutline`, `contextBreakdown` and so on. */
  readonly projections: Record<string, unknown>
  /** The v4 log as DSH has left it, which is what it would append to. */
  readonly bytes: Buffer
}

export interface Refused {
  readonly ok: false
  /** Reading and upgrading the log; folding it into state; or storing the upgrade and what opening appends. */
  readonly stage: 'store' | 'state' | 'write'
  /** In DSH's words. */
  readonly error: string
}

/** A log of any format: a story, or the bytes of a file with what its header says of its place. */
export type JudgedLog =
  | { readonly header: SessionHeader; readonly events: readonly SessionEvent[] }
  | {
      readonly header: Pick<SessionHeader, 'id' | 'cwd' | 'version'>
      readonly stored: Uint8Array
      readonly compression: Compression
    }

interface Restored {
  readonly session: Session
  readonly events: readonly SessionEvent[]
  /** The events with the closers of an open turn. */
  readonly seed: readonly SessionEvent[]
}

/** Loads the DSH 0.2 that can be imported from `folder`. That takes seconds, so keep the result. */
export async function installedDsh(folder: string): Promise<InstalledDsh> {
  const packages = await loadPackages(folder)
  const states = new packages.cordis.Context()
  await states.plugin(packages.states.default)
  for (const projection of packages.projections) states.sessionProjections.register(projection)
  return new InstalledDsh(packages, states)
}

export class InstalledDsh {
  readonly #packages: Packages
  readonly #states: Context

  constructor(packages: Packages, states: Context) {
    this.#packages = packages
    this.#states = states
  }

  /** Opens a copy of the log as DSH does to continue its session. */
  async open(log: JudgedLog): Promise<Opened | Refused> {
    const root = mkdtempSync(join(tmpdir(), 'dsh-judge-'))
    try {
      return await this.openStored(root, this.store(root, log))
    } finally {
      rmSync(root, { recursive: true })
    }
  }

  /** Writes a log where DSH looks for it in a `sessions` folder, and gives its id. */
  store(root: string, log: JudgedLog): string {
    const { id, cwd, version } = log.header
    const isStored = 'stored' in log
    const path = this.#packages.store.generationLogPath(
      root,
      cwd,
      id,
      version,
      isStored ? log.compression : 'none',
    )
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, isStored ? log.stored : encodeLog(log.header, log.events, 'plain'))
    return id
  }

  /** Opens a session in a `sessions` folder. DSH writes as it opens one, so never pass a folder that is in use. */
  async openStored(root: string, id: string): Promise<Opened | Refused> {
    const { cordis, session: sessions, store, offload } = this.#packages
    const compression = globSync('*/*/session*.jsonl', { cwd: root }).length > 0 ? 'none' : 'zstd'
    const ctx = new cordis.Context()
    let stage: Refused['stage'] = 'store'
    try {
      await ctx.plugin(sessions.SessionStore)
      await ctx.plugin(store, { root, compression })
      ctx.sessions.registerMessageProjection(offload.imageOffloadProjection)
      // DSH first looks at a session, and then takes it for writing.
      const { values } = await this.#restore(ctx, id, 'read', async ({ session, seed }) => {
        stage = 'state'
        return this.#states.sessionProjections.hydrate(session, {}, seed, 0)
      })
      stage = 'write'
      const { session, events } = await this.#restore(ctx, id, 'write', async (restored, handle) => {
        await handle.append(restored.session.snapshotEvents(restored.events.length))
        return restored
      })
      const { header, surface } = session
      const bytes = readFileSync(store.generationLogPath(root, header.cwd, id, header.version, compression))
      const messages = session.deriveMessages()
      return { ok: true, header, events, nodes: [...surface.nodes], messages, projections: values, bytes }
    } catch (error) {
      return { ok: false, stage, error: (error as Error).message }
    } finally {
      await ctx.fiber.dispose()
    }
  }

  async #restore<Value>(
    ctx: Context,
    id: string,
    access: 'read' | 'write',
    use: (restored: Restored, handle: Handle) => Promise<Value>,
  ): Promise<Value> {
    const handle = await ctx.sessionPersistence.open(id, access)
    try {
      const { events, eventState } = await handle.read()
      const seed = events.concat(this.#packages.session.interruptedTurnClosers(events))
      const { header, inheritedEventCount } = handle
      const meta = structuredClone(header)
      const session = ctx.sessions.prepare(id, { seed, meta, inheritedEventCount, eventState })
      return await use({ session, events, seed }, handle)
    } finally {
      await handle.close()
    }
  }
}
