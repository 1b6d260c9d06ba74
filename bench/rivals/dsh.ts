/** What DSH 0.1.0-rc.8 does to open a session. It prints the ids of the messages, for comparison with ours. */
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'

const [install, root, id] = process.argv.slice(2)
const { resolve } = createRequire(join(install, 'node_modules/.pnpm/anchor.js'))
const load = (name) => import(pathToFileURL(resolve(`@deepseek-ai/${name}`)).href)
const [{ Context }, { SessionStore }, persistence] = await Promise.all(
  ['cordis', 'dsh-session', 'dsh-session-persistence-jsonl'].map(load),
)

const ctx = new Context()
await ctx.plugin(SessionStore)
await ctx.plugin(persistence.default, { root })
const { session } = await ctx.sessionPersistence.prepare(id)
process.stdout.write(JSON.stringify(session.deriveMessages().map((message) => message.id)), () =>
  process.exit(),
)
