/** Loads an installed DSH 0.2's packages into this process, with the private parts that a judge needs made reachable. */
import { createRequire, registerHooks } from 'node:module'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Packages } from './types.ts'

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

/** Gives the URL of one of DSH's packages. `folder` is any from which `@deepseek-ai/dsh` can be imported. */
export function resolverIn(folder: string): (name: string) => string {
  const require = createRequire(resolve(folder, 'index.js'))
  const manifest = require.resolve('@deepseek-ai/dsh/package.json')
  const { version } = require(manifest) as { version: string }
  if (!version.startsWith('0.2.'))
    throw new Error(
      `${folder} holds DSH ${version}. The judge is DSH 0.2, which also opens the older formats.`,
    )
  const insideDsh = createRequire(manifest)
  return (name) => pathToFileURL(insideDsh.resolve(`@deepseek-ai/${name}`)).href
}

export async function loadPackages(folder: string): Promise<Packages> {
  const urlOf = resolverIn(folder)
  // The query makes a module of our own, so that the caller's imports of these packages are not touched.
  const editedUrlOf = (name: string): string => `${urlOf(name)}?judge`
  const edits = new Map(PROJECTING.map((name) => [editedUrlOf(name), exportProjections]))
  edits.set(editedUrlOf(STORE), openStore)
  const hooks = registerHooks({
    load(url, context, next) {
      const loaded = next(url, context)
      const edit = edits.get(url)
      return edit ? { ...loaded, source: edit(Buffer.from(loaded.source as Uint8Array).toString()) } : loaded
    },
  })
  try {
    const projecting: Pick<Packages, 'projections'>[] = await Promise.all(
      PROJECTING.map((name) => import(editedUrlOf(name))),
    )
    const silent = PROJECTING.find((_, index) => projecting[index]?.projections.length === 0)
    if (silent) throw new Error(`This DSH cannot judge: the state projection of ${silent} was not found.`)
    return {
      projections: projecting.flatMap(({ projections }) => projections),
      store: await import(editedUrlOf(STORE)),
      cordis: await import(urlOf('cordis')),
      session: await import(urlOf('dsh-session')),
      states: await import(urlOf('dsh-session-projection')),
      offload: await import(urlOf('dsh-compaction-image-offload/projection')),
    }
  } finally {
    hooks.deregister()
  }
}

/** Repeats each definition at the top level. A view that reads a running service is left out; its fold stays. */
function exportProjections(source: string): string {
  const definitions = Array.from(source.matchAll(REGISTRATION), ([, , definition = '']) =>
    /\bthis\.|Ctx\./.test(definition) ? `{ ...${definition}, wire: undefined }` : definition,
  )
  const schemas = source.match(LOCAL_SCHEMA) ?? []
  return `${source}\nexport const projections = (() => { ${schemas.join('')} return [${definitions.join()}] })()`
}

/** The store checks each upgraded log in a new thread, which costs far more than the check. It runs here instead. */
function openStore(source: string): string {
  const inThisThread = 'verifyCurrentFile: defaultGenerationRuntime.verify'
  return `${source.replace('verifyCurrentFile: verifyCurrentGenerationInWorker', inThisThread)}
    export { generationLogPath }`
}
