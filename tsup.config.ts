import { globSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { type Options, defineConfig } from 'tsup'

/** The entries that other programs import, and that so need types. */
const imported = {
  index: 'src/plugin/host/index.ts',
  log: 'src/log/index.ts',
  'surface-fold': 'src/surface-fold/index.ts',
  recall: 'src/recall/index.ts',
  offline: 'src/offline/index.ts',
  builders: 'src/builders/index.ts',
  testing: 'src/testing/index.ts',
}

/**
 * The exported page uses a small part of some large libraries. They are devDependencies, so the build copies that part
 * and users install no more. This ends each file with the licences of what it has copied.
 */
const licences: NonNullable<Options['esbuildPlugins']>[number] = {
  name: 'licences',
  setup(build) {
    build.initialOptions.metafile = true
    build.onEnd(({ metafile, outputFiles = [] }) => {
      for (const [path, { inputs }] of Object.entries(metafile?.outputs ?? {})) {
        const folders = Object.keys(inputs).flatMap(
          (input) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
        )
        const notices = [...new Set(folders)].map((folder) => {
          const [name] = globSync('{LICENSE,license}*', { cwd: folder })
          return `\n/*! ${basename(folder)}\n\n${readFileSync(`${folder}/${name}`, 'utf8')}*/\n`
        })
        const file = outputFiles.find((each) => basename(each.path) === basename(path))
        if (file && notices.length > 0) file.contents = Buffer.from(file.text + notices.join(''))
      }
    })
  },
}

export default defineConfig([
  {
    entry: {
      ...imported,
      cli: 'src/cli/main.ts',
      worker: 'src/offline/pool/worker.ts',
      'rescue-worker': 'src/plugin/host/rescue/worker.ts',
    },
    format: 'esm',
    target: 'node22',
    removeNodeProtocol: false,
    esbuildPlugins: [licences],
    // The other build writes this file at the same time.
    clean: ['!client.js'],
    dts: { entry: imported, compilerOptions: { ignoreDeprecations: '6.0' } },
  },
  {
    // DSH's page loads one classic script, whose factory gets a `require` and returns the exports.
    entry: { client: 'src/plugin/client/index.tsx' },
    format: 'iife',
    globalName: 'plugin',
    outExtension: () => ({ js: '.js' }),
    platform: 'browser',
    target: 'es2022',
    // tsup's own `external` is ignored for this format.
    esbuildOptions(options) {
      options.external = ['react', 'react-dom', '@deepseek-ai/dsh-client-ui-primitives']
    },
    banner: {
      js: "window.__ModuleLoader__.load({ id: 'dsh-recall-kit', factory(require) { 'use strict';",
    },
    footer: { js: 'return plugin } })' },
  },
])
