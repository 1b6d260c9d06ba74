/** Loads DSH 0.2's packages into this process, with some of their private parts made reachable. */
import { createRequire, registerHooks } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { lineNamed } from './lines.ts'
import { installDsh } from './runtime.ts'

const { resolve } = createRequire(
  join(await installDsh(lineNamed('0.2')), 'node_modules/@deepseek-ai/dsh/package.json'),
)
const urlOf = (name: string) => pathToFileURL(resolve(`@deepseek-ai/${name}`)).href

/** Imports one of DSH 0.2's packages, such as `dsh-token-meter`. */
export const importDsh = (name: string) => import(urlOf(name))

/** Every package of the web profile that folds a log into some state. */
const PROJECTING = [
  'dsh-agent-loop',
  'dsh-agent-preset-registry',
  'dsh-api-session-controller',
  'dsh-goal',
  'dsh-harness-dev-context',
  'dsh-llm-retry',
  'dsh-permission-presets',
  'dsh-plan-mode',
  'dsh-sandbox-policy',
  'dsh-session-stats',
  'dsh-session-title',
  'dsh-session-turn-outline',
  'dsh-subagent',
  'dsh-time-context',
  'dsh-token-meter',
  'dsh-tool-subagent',
  'dsh-tool-todo',
  'dsh-user-questions',
  'dsh-working-directory',
]
const STORE = 'dsh-session-persistence-jsonl'

/** A call that registers a projection, by its name or as a literal that closes at the call's own indentation. */
const REGISTRATION = /^(\t+).*sessionProjections\.register\((\w+|\{\n[^]*?\n\1\})\);/gm
const LOCAL_SCHEMA = /^\t+const \w+Schema = z\S*\(.*\);$/gm

/** Repeats each definition at the top level. A view that reads a running service is left out; its fold stays. */
function exportProjections(source: string) {
  const definitions = Array.from(source.matchAll(REGISTRATION), ([, , definition]) =>
    /\bthis\.|Ctx\./.test(definition) ? `{ ...${definition}, wire: undefined }` : definition,
  )
  const schemas = source.match(LOCAL_SCHEMA) ?? []
  return `${source}\nexport const projections = (() => { ${schemas.join('')} return [${definitions.join()}] })()`
}

/** The store checks each upgraded log in a new thread, which costs far more than the check. It runs here instead. */
function openStore(source: string) {
  const inThisThread = 'verifyCurrentFile: defaultGenerationRuntime.verify'
  return `${source.replace('verifyCurrentFile: verifyCurrentGenerationInWorker', inThisThread)}
    export { generationLogPath }`
}

const edits = new Map([
  ...PROJECTING.map((name) => [urlOf(name), exportProjections]),
  [urlOf(STORE), openStore],
])
const hooks = registerHooks({
  load(url, context, next) {
    const loaded = next(url, context)
    const edit = edits.get(url)
    return edit ? { ...loaded, source: edit(Buffer.from(loaded.source).toString()) } : loaded
  },
})
export const jsonlStore = await importDsh(STORE)
export const PROJECTIONS = (await Promise.all(PROJECTING.map(importDsh))).flatMap((each) => each.projections)
hooks.deregister()
