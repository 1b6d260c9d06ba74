/** DSH 0.1.0-rc.8's own code, as a second judge of format v0. */
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { lineNamed } from './lines.ts'
import { installDsh } from './runtime.ts'

// pnpm links every package of the install into this folder's node_modules.
const { resolve } = createRequire(join(await installDsh(lineNamed('0.1.0')), 'node_modules/.pnpm/anchor.js'))

/** Imports one of DSH's packages, such as `dsh-token-meter`. */
export const importPublished = (name: string) => import(pathToFileURL(resolve(`@deepseek-ai/${name}`)).href)

export const { Context } = await importPublished('cordis')
export const { Session, SessionStore, packChunkRuns, interruptedTurnClosers } =
  await importPublished('dsh-session')
const { default: JsonlPersistence } = await importPublished('dsh-session-persistence-jsonl')

/** Lends `use` a Cordis context with DSH's `sessions` and `sessionPersistence` over a sessions folder. */
export async function withPublishedStore(root: string, use, { compression = 'zstd' } = {}) {
  const ctx = new Context()
  const store = await ctx.plugin(SessionStore)
  const persistence = await ctx.plugin(JsonlPersistence, { root, compression })
  try {
    return await use(ctx)
  } finally {
    await persistence.dispose()
    await store.dispose()
  }
}

/**
 * Opens a stored session as DSH does after a restart, and rejects if DSH would.
 * DSH mends a torn tail or an open turn on disk as it loads, so pass a copy if the bytes matter.
 */
export function loadPublished(root: string, id: string, options = {}) {
  const load = async (ctx) => {
    const { meta, events } = await ctx.sessionPersistence.load(id)
    return { header: meta, events, session: Session.create(id, events, meta) }
  }
  return withPublishedStore(root, load, options)
}
