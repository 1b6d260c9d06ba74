import { globSync, readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import ts from 'typescript'
import { expect, test } from 'vitest'

const SOURCE = join(import.meta.dirname, '../../src')
const CORE = ['log/', 'surface-fold/', 'recall/', 'conversation/']
const TERMINAL = ['commander', 'fast-string-truncated-width', 'wrap-ansi']

/** What each folder may import besides itself, by prefix. docs/architecture.md draws it. */
const MAY_IMPORT = {
  'log/': ['node:', '@deepseek-ai/node-addon-system/', 'yauzl'],
  'surface-fold/': ['log/', 'immer'],
  // The entry also hands on the pure half of a repair. No file of the source imports an entry.
  'recall/index.ts': [...CORE, 'repair/'],
  'recall/': ['log/', 'surface-fold/'],
  'conversation/': [...CORE, 'diff'],
  'repair/': CORE,
  'offline/export/page/': [...CORE, 'offline/', 'node:', 'markdown-it', 'highlight.js', 'temml', 'anser'],
  'offline/': [...CORE, 'repair/', 'node:', 'tinypool', 'valibot'],
  'cli/': [...CORE, 'repair/', 'offline/', 'node:', ...TERMINAL, '../package.json'],
  'builders/': CORE,
  'testing/': [...CORE, 'builders/', 'repair/', 'node:', 'fast-check'],
  'plugin/protocol.ts': [...CORE, 'plugin/rescue-protocol.ts'],
  'plugin/rescue-protocol.ts': CORE,
  // Only the thread reads stored logs, and DSH's own thread loads `rescue` on demand.
  'plugin/host/rescue/worker.ts': [...CORE, 'offline/', 'plugin/'],
  'plugin/host/rescue/': [...CORE, 'repair/', 'plugin/', 'node:', 'tinypool'],
  'plugin/host/': [...CORE, 'plugin/protocol.ts', 'plugin/rescue-protocol.ts', 'node:', 'valibot'],
  'plugin/client/': [
    ...CORE,
    'plugin/protocol.ts',
    'plugin/rescue-protocol.ts',
    'react',
    'immer',
    'valibot',
    '@deepseek-ai/dsh-client-ui-primitives',
  ],
}

const files = globSync('**/*.{ts,tsx}', { cwd: SOURCE }).map((file) => file.replaceAll('\\', '/'))
const textOf = (file) => readFileSync(join(SOURCE, file), 'utf8')

function importsOf(file, text = textOf(file)) {
  return ts
    .preProcessFile(text)
    .importedFiles.map(({ fileName }) =>
      fileName.startsWith('.') ? posix.join(file, '..', fileName) : fileName,
    )
}

/** Every module that loading these files loads, with imports of types left out. */
function loadedBy(entries) {
  const loaded = new Set(entries)
  for (const file of loaded) {
    if (!files.includes(file)) continue
    for (const name of importsOf(file, textOf(file).replace(/^(?:im|ex)port type [^']*from '.*'/gm, '')))
      loaded.add(name)
  }
  return [...loaded]
}

test('each folder imports only from those below it', () => {
  const strays = files.flatMap((file) => {
    const folder = Object.keys(MAY_IMPORT).find((prefix) => file.startsWith(prefix))
    const allowed = folder ? [folder, ...MAY_IMPORT[folder]] : []
    return importsOf(file)
      .filter((name) => !allowed.some((prefix) => name.startsWith(prefix)))
      .map((name) => `${file} imports ${name}`)
  })
  expect(files).toContain('recall/plan/plan.ts')
  expect(strays).toEqual([])
})

test('no file imports itself by way of others, not even for a type', () => {
  const imports = new Map(files.map((file) => [file, importsOf(file)]))
  const inCircles = files.filter((file) => {
    const reached = new Set(imports.get(file))
    for (const name of reached) for (const next of imports.get(name) ?? []) reached.add(next)
    return reached.has(file)
  })
  expect(inCircles).toEqual([])
})

test('no file imports an entry', () => {
  const entries = files.filter((file) => /^[\w-]+\/index\.ts$/.test(file))
  expect(entries).toContain('recall/index.ts')
  expect(files.filter((file) => importsOf(file).some((name) => entries.includes(name)))).toEqual([])
})

test('the pure folders load nothing of Node, and read no clock, random source, network or page', () => {
  const recall = files.filter((file) => /^(recall|conversation|repair|builders)\//.test(file))
  expect(new Set(loadedBy(recall).filter((name) => !files.includes(name)))).toEqual(
    new Set(['diff', 'immer']),
  )
  const impure = /\b(?:Date|crypto|performance|process|document|window)\.\w|Math\.random|new Date|fetch\(/
  expect(recall.filter((file) => impure.test(textOf(file)))).toEqual([])
})
