import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import { expect, test } from 'vitest'

test('this is Node 22.19, which silently stops after the first zstd frame', () => {
  expect(process.version).toBe('v22.19.0')
  const frames = Buffer.concat([zstdCompressSync('one'), zstdCompressSync('two')])
  expect(zstdDecompressSync(frames).toString()).toBe('one')
})
