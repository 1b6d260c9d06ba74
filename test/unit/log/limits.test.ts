import { execFile } from 'node:child_process'
import { mkdtemp, rm, truncate, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, expect, test } from 'vitest'
import { LIMITS } from '../../../src/log/limits.ts'
import { compressFrame } from '../../../src/log/codec/zstd.ts'
import { event, headerLine, lines, read, say } from './rows.ts'

const MIB = 2 ** 20
const HEADER = headerLine(4)
const folder = await mkdtemp(join(tmpdir(), 'limits-'))
afterAll(() => rm(folder, { recursive: true }))

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth)
const noteWith = (json) => `{"type":"note","seq":0,"time":1,"ignorable":true,"data":${json}}\n`

/** A small zstd file that expands to 16 MiB for each frame. */
function bomb(text, frameCount = 1024) {
  const frame = compressFrame(text.repeat(Math.ceil((16 * MIB) / text.length)))
  return Buffer.concat([compressFrame(HEADER), ...Array(frameCount).fill(frame)])
}

/** Reads the file in a process with a small heap, which is ended if it does not answer. */
async function refusalOf(file) {
  const script = `
    const { loadLog } = await import(${JSON.stringify(new URL('../../../src/surface-fold/index.ts', import.meta.url))})
    const { kind, message } = await loadLog(process.argv[1], { salvage: true }).catch((error) => error)
    console.log(JSON.stringify({ kind, message }))`
  const options = ['--max-old-space-size=256', '--input-type=module', '--eval', script, file]
  return JSON.parse((await promisify(execFile)(process.execPath, options, { timeout: 60_000 })).stdout)
}

test.for([
  { limit: 'the row is over the limit of 64 MiB', bytes: () => bomb('x') },
  { limit: '1,000 times its stored size', bytes: () => bomb(`${' '.repeat(MIB)}\n`) },
  { limit: '50,000 lines', bytes: () => bomb('\n') },
  { limit: '50,000 lines', bytes: () => bomb('junk\n') },
  { limit: '2,000,000 values', bytes: () => HEADER + noteWith(`[${'{},'.repeat(20 * MIB)}0]`) },
  { limit: '10 objects for each stored byte', bytes: () => bomb('{},', 3) },
  {
    limit: '10 objects for each stored byte',
    bytes: () => bomb(lines({ ...say(0), data: Array(9999).fill({}) }), 7),
  },
  { limit: '1,000 levels', bytes: () => HEADER + noteWith(nested(MIB)) },
  {
    limit: '20,000,000 seqs',
    bytes: () => HEADER + lines({ ...say(2 ** 50), sourceEventSeqs: [[0, 2 ** 49]] }),
  },
  { limit: 'the log is over the limit of 8192 MiB', bytes: () => HEADER, size: LIMITS.expandedBytes + 1 },
])('refuses with "$limit" under a cap on memory and time', async ({ limit, bytes, size }) => {
  const file = join(folder, 'log')
  await writeFile(file, bytes())
  if (size) await truncate(file, size)
  expect(await refusalOf(file)).toEqual({ kind: 'too-large', message: expect.stringContaining(limit) })
})

test('ranges count across the whole log', async () => {
  const padding = Array.from({ length: 5000 }, (_, seq) => event(seq, 'plan/mode'))
  const citing = padding.map((_, index) => ({ ...say(5000 + index), sourceEventSeqs: [[0, 4999]] }))
  await expect(read(HEADER + lines(...padding, ...citing))).rejects.toMatchObject({ kind: 'too-large' })
})

test('one level too many is refused, with lists and objects counted together', async () => {
  const pairs = LIMITS.nestingDepth / 2
  const row = noteWith(`${'[{"a":'.repeat(pairs)}0${'}]'.repeat(pairs)}`)
  await expect(read(HEADER + row)).rejects.toMatchObject({ kind: 'too-large' })
})

test.for([
  ['many lists side by side', noteWith(`[${Array(5000).fill('[]').join()}]`)],
  ['nesting at the limit', noteWith(nested(LIMITS.nestingDepth - 1))],
  ['brackets inside a string', noteWith(JSON.stringify(`\\"${'['.repeat(5000)}\\`))],
])('%s is read', async ([, row]) => {
  expect(await read(HEADER + row)).toMatchObject({ ok: true, rules: [] })
})

test('a frame too large to decompress at once is read in a stream', async () => {
  const body = lines(...Array.from({ length: 40 }, (_, seq) => say(seq, 'x'.repeat(MIB))))
  const { nodes, rules } = await read(Buffer.concat([compressFrame(HEADER), compressFrame(body)]))
  expect(rules).toEqual([])
  expect(nodes).toHaveLength(40)
})
