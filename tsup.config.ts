import { defineConfig } from 'tsup'

export default defineConfig([
  {
    entry: {
      index: 'src/plugin/host/index.ts',
      log: 'src/log/index.ts',
      'surface-fold': 'src/surface-fold/index.ts',
      recall: 'src/recall/index.ts',
      offline: 'src/offline/index.ts',
      cli: 'src/cli/main.ts',
    },
    format: 'esm',
    target: 'node22',
    removeNodeProtocol: false,
    dts: { compilerOptions: { ignoreDeprecations: '6.0' } },
  },
])
