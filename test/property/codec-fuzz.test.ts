/** The frame scanner and the row decoder on mutated bytes. */
import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { scanFrame } from '../../src/log/codec/frames.ts'
import { compressFrame } from '../../src/log/codec/zstd.ts'
import { LogError, formatOf } from '../../src/log/index.ts'
import { decodeRow, encodeRows, parseRow } from '../../src/log/codec/rows.ts'
import { loadLog } from '../../src/surface-fold/index.ts'
import { inUsualRun, runs } from '../support/property.ts'

const [V0, V4] = ['v0', 'v4'].map((format) =>
  readFileSync(`${import.meta.dirname}/../fixtures/recalled.${format}.jsonl`, 'utf8').split(/(?<=\n)/),
)

const FRAME_PARTS = ['28b52ffd', '502a4d18', '00000000', 'ffffff', '010000', '0a'].map((hex) =>
  Buffer.from(hex, 'hex'),
)
const ROW_PARTS = [...'",:[]{}\\0-\n\r\0\uFEFF'.split(''), '1e999', 'null', '[[0,2]]', '"__proto__":0,'].map(
  (text) => Buffer.from(text),
)

/** Each is a place, how many bytes go there, and what comes in. */
const splices = (parts) =>
  fc.array(
    fc.tuple(
      fc.noBias(fc.nat()),
      fc.nat(4),
      fc.oneof(fc.constantFrom(...parts), fc.uint8Array({ maxLength: 4 })),
    ),
    { minLength: 1, maxLength: 3 },
  )

const spliced = (original: Buffer, edits, within = Infinity): Buffer =>
  edits.reduce((bytes, [place, removed, inserted]) => {
    const at = place % Math.min(within, bytes.length + 1)
    return Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)])
  }, original)

const unlessRefused = (error) => {
  if (error instanceof LogError) return undefined
  throw error
}

test('a frame ends where it ends whatever follows it, and is torn without its last byte', async () => {
  const frames = [...V4.slice(0, 9), 'a'.repeat(300_000), ''].map(compressFrame)
  const states = new Set()
  const property = fc.property(
    fc.constantFrom(...frames),
    splices(FRAME_PARTS),
    fc.boolean(),
    (frame, edits, inHeader) => {
      const bytes = spliced(frame, edits, inHeader ? 12 : Infinity)
      const scan = scanFrame(bytes, 0)
      states.add(scan.state)
      if (scan.state !== 'whole' && !bytes.subarray(0, frame.length).equals(frame)) return
      const ends = [scan.end, scan.end - 1].map((end) => scanFrame(bytes.subarray(0, end), 0))
      expect(ends).toEqual([{ state: 'whole', end: scan.end }, { state: 'torn' }])
    },
  )
  await fc.assert(property, runs(2000))
  inUsualRun(() => expect([...states]).toEqual(expect.arrayContaining(['whole', 'torn', 'corrupt'])))
})

test('a row is refused by a rule, or else written back as an equal one', async () => {
  const rows = [...V0.slice(1).map((line) => [0, line]), ...V4.slice(1).map((line) => [4, line])]
  let decodedCount = 0
  const property = fc.property(fc.constantFrom(...rows), splices(ROW_PARTS), ([version, line], edits) => {
    const format = formatOf({ version })
    let event
    try {
      event = decodeRow(parseRow(spliced(Buffer.from(line), edits).toString()), format)
    } catch (error) {
      return unlessRefused(error)
    }
    decodedCount++
    expect(JSON.stringify(decodeRow(parseRow(encodeRows([event], format)[0]), format))).toBe(
      JSON.stringify(event),
    )
  })
  await fc.assert(property, runs(2000))
  inUsualRun(() => expect(decodedCount).toBeGreaterThan(0))
})

test('a damaged log reads the same in pieces of any size, and with its streams skipped', async () => {
  const logs = [V0, V4].flatMap((all) => {
    const lines = all.slice(0, 30)
    return [
      fc.tuple(fc.constant(Buffer.from(lines.join(''))), splices(ROW_PARTS)),
      fc.tuple(fc.constant(Buffer.concat(lines.map(compressFrame))), splices(FRAME_PARTS)),
    ]
  })
  const read = (source, options) =>
    loadLog(source, options).then(
      (loaded) => ({ ...loaded, surface: undefined }),
      (error) => unlessRefused(error) ?? error.message,
    )
  const sizes = fc.integer({ min: 1, max: 3000 })
  const property = fc.asyncProperty(
    fc.oneof(...logs),
    sizes,
    fc.boolean(),
    async ([log, edits], size, salvage) => {
      const bytes = spliced(log, edits)
      const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
        bytes.subarray(index * size, (index + 1) * size),
      )
      expect(await read(pieces, { salvage })).toEqual(await read(bytes, { salvage }))
    },
  )
  await fc.assert(property, runs(100))
})
