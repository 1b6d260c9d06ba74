import { defineConfig } from 'tsup'

export default defineConfig([
  {
    entry: {
      index: 'src/plugin/host/index.ts',
    },
    format: 'esm',
    target: 'node22',
    removeNodeProtocol: false,
    dts: { compilerOptions: { ignoreDeprecations: '6.0' } },
  },
])
