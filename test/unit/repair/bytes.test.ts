import { describe, expect, test } from 'vitest'
import { encodeBatch } from '../../../src/log/codec/encode.ts'
import { encodeLog } from '../../../src/log/index.ts'
import { compressFrame } from '../../../src/log/codec/zstd.ts'
import { readEveryRow } from '../../../src/log/codec/read.ts'
import { story } from '../../../src/testing/index.ts'
import { repaired } from '../../support/repair.ts'

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)))
const zeros = Buffer.alloc(4096)

describe.each([0, 3, 4])('format v%i', (version) => {
  const { header, events } = story(version).turn('one').turn('two')
  const plain = encodeLog(header, events, 'plain')
  const zstd = encodeLog(header, events, 'zstd')
  const text = plain.toString()
  const more = story(version).turn('one').turn('two').turn('three').events.slice(events.length)
  const frame = encodeBatch(header, more, 'zstd')

  test.each([
    ['a BOM', join('\uFEFF', plain), ['bom'], plain],
    ['blank lines', join('\n', text.replaceAll('\n', '\n \r\n')), ['blank-lines'], plain],
    ['no last line end', plain.subarray(0, -1), ['torn-tail'], plain],
    ['a torn line', join(plain, '{"type":"turn/st'), ['torn-tail'], plain],
    ['zeros after the last line', join(plain, zeros), ['zeros'], plain],
    ['zeros after a torn line', join(plain, '{"type"', zeros), ['zeros', 'torn-tail'], plain],
    ['a torn frame', join(zstd, frame.subarray(0, 30)), ['torn-tail'], zstd],
    ['zeros after the last frame', join(zstd, zeros), ['zeros'], zstd],
    ['a frame that ends in zeros', join(zstd, frame.subarray(0, 30), zeros), ['torn-tail', 'zeros'], zstd],
    [
      'zeros between frames',
      join(encodeLog(header, [], 'zstd'), zeros, encodeBatch(header, events, 'zstd')),
      ['zeros'],
      zstd,
    ],
    ['one frame for everything', compressFrame(plain), ['framing'], zstd],
    [
      'a BOM and a torn line inside one frame',
      compressFrame(`\uFEFF${text}{"ty`),
      ['bom', 'framing', 'torn-tail'],
      zstd,
    ],
  ])('%s', async (_, harmed, kinds, clean) => {
    const result = await repaired(harmed)
    expect(result.found).not.toEqual([])
    expect(result).toMatchObject({ kinds, left: [] })
    expect(result.bytes.equals(clean)).toBe(true)
  })

  test('a frame that lacks only its checksum keeps all its rows', async () => {
    expect((await repaired(join(zstd, frame.subarray(0, -4), zeros))).events).toEqual([...events, ...more])
  })

  const flipped = Buffer.from(frame)
  flipped[frame.length - 2] ^= 1

  test.each([
    ['a last frame with a wrong checksum', join(zstd, flipped), 'F5'],
    ['a frame of noise in the middle', join(zstd, 'noise', frame), 'F5'],
    ['a torn line that rows follow', join(plain, '{"ty\n', encodeBatch(header, more, 'plain')), 'D1'],
    ['a whole last line with a slip in it', join(plain, '{"type":turn}\n'), 'D1'],
    ['zeros inside a line', Buffer.from(text.replace('"two"', '"t\0\0o"')), 'D1'],
  ])('%s may hold messages, so it is left', async (_, harmed, rule) => {
    expect(await repaired(harmed)).toMatchObject({ kinds: [], obstacle: expect.stringContaining(rule) })
  })

  test('line ends of Windows do no harm', async () => {
    expect(await repaired(Buffer.from(text.replaceAll('\n', '\r\n')))).toMatchObject({ found: [], kinds: [] })
  })

  test.each([
    [{ bytes: 1000, events: Infinity }, 'MiB'],
    [{ bytes: Infinity, events: 10 }, '10 events'],
  ])('a log past the limits %o is refused', async (limits, words) => {
    await expect(readEveryRow(zstd, limits)).rejects.toMatchObject({
      kind: 'too-large',
      message: expect.stringContaining(words),
    })
  })
})

test.each([1, 2])('format v%i is written too', async (version) => {
  const header = {
    version,
    id: 'a',
    createdAt: 0,
    delegationDepth: 0,
    ...(version > 1 && { isSeeded: false }),
  }
  const clean = encodeLog(header, [], 'plain')
  expect(await repaired(join('\uFEFF', clean))).toMatchObject({ ok: true, kinds: ['bom'], bytes: clean })
})
