/** The least that any reader does with Node's public API: decompress, and parse each line. */
import { readFileSync, readdirSync, statSync } from 'node:fs'
import { zstdDecompressSync } from 'node:zlib'
import { scanFrame } from '../../src/log/codec/frames.ts'

const RUN_BYTES = 512 * 1024
const path = process.argv[2]
const files = statSync(path).isFile()
  ? [path]
  : readdirSync(path, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => `${parentPath}/${name}`)

let rows = 0
for (const file of files) {
  const bytes = readFileSync(file)
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    while (end < bytes.length && end - start < RUN_BYTES) end = scanFrame(bytes, end).end
    // The project's Node takes several frames in one call.
    const text = zstdDecompressSync(bytes.subarray(start, end), { chunkSize: 3 * (end - start) })
    for (let from = 0, to; (to = text.indexOf(0x0a, from)) !== -1; from = to + 1) {
      if (JSON.parse(text.toString('utf8', from, to))) rows++
    }
  }
}
console.log(rows)
