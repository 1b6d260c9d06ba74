import { defineConfig } from 'tsup'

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
