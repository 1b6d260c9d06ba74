import { describe, expect, test } from 'vitest'
import { compressFrame } from '../../../src/log/codec/zstd.ts'
import { TURN, event, headerLine, lines, read, say } from './rows.ts'

const HEADER = headerLine(4)
const BODY = lines(...TURN)
const frames = (...texts) => Buffer.concat(texts.map((text) => compressFrame(text)))
const SKIPPABLE = Buffer.from('502a4d18' + '04000000' + '2a000000', 'hex')
const SALVAGE = { salvage: true }

describe('a file that holds everything, but not as DSH writes it', () => {
  const [start, ...rest] = TURN
  test.for([
    { name: 'CRLF', file: (HEADER + BODY).replaceAll('\n', '\r\n'), ok: true, rules: [] },
    { name: 'a BOM', file: `\uFEFF${HEADER}${BODY}`, ok: false, rules: ['F7'] },
    { name: 'a blank line in a turn', file: HEADER + lines(start, '\n', ...rest), ok: false, rules: ['D1'] },
    { name: 'a blank line at the end', file: `${HEADER}${BODY}\n`, ok: true, rules: ['D1'] },
    { name: 'no last line end', file: HEADER + BODY.trimEnd(), ok: true, rules: ['F10'] },
    { name: 'one frame', file: frames(HEADER + BODY), ok: false, rules: ['F6'] },
    {
      name: 'a line across frames',
      file: frames(HEADER, BODY.slice(0, 80), BODY.slice(80)),
      ok: true,
      rules: [],
    },
    { name: 'a frame that ends in a line', file: frames(HEADER, BODY.trimEnd()), ok: false, rules: ['F10'] },
    {
      name: "pzstd's frames",
      file: Buffer.concat(
        [HEADER + BODY.slice(0, 80), BODY.slice(80)].flatMap((text) => [SKIPPABLE, frames(text)]),
      ),
      ok: false,
      rules: ['F5', 'F5'],
    },
    { name: 'zeros before a row', file: HEADER + lines(start, '\0\0', ...rest), ok: false, rules: ['D1'] },
    { name: 'zeros after the last line', file: `${HEADER}${BODY}\0\0`, ok: true, rules: ['F10'] },
    {
      name: 'trailing zeros',
      file: Buffer.concat([frames(HEADER, BODY), Buffer.alloc(4096)]),
      ok: false,
      rules: ['F5'],
    },
  ])("$name gets DSH's verdict, and is salvaged whole", async ({ file, ok, rules }) => {
    expect(await read(file)).toMatchObject({ ok, rules: rules.slice(0, 1) })
    expect(await read(file, SALVAGE)).toEqual({ ok, rules, lost: false, nodes: [1, 2] })
  })

  test('a message behind a blank line is dropped by DSH, and salvaged', async () => {
    const file = HEADER + lines(...TURN, '\n', say(4))
    expect(await read(file)).toMatchObject({ ok: true, nodes: [1, 2] })
    expect(await read(file, SALVAGE)).toMatchObject({ lost: false, nodes: [1, 2, 4] })
  })

  test("a second writer's resume marker costs nothing", async () => {
    const [start, first, ...rest] = TURN
    const file = HEADER + lines(start, event(1, 'session/end-seed'), first, ...rest)
    expect(await read(file, SALVAGE)).toEqual({ ok: false, rules: ['D5'], lost: false, nodes: [1, 2] })
  })
})

describe('a file that has lost something', () => {
  const [start, first, second, end] = TURN

  test('salvage skips a bad row in a finished turn', async () => {
    const file = HEADER + lines(start, '{"type":\n', second, end)
    expect(await read(file, SALVAGE)).toEqual({ ok: false, rules: ['D1', 'D5'], lost: true, nodes: [2] })
  })

  test('salvage drops a torn tail as DSH does', async () => {
    const file = HEADER + lines(start, first, '{"type":\n', second)
    expect(await read(file, SALVAGE)).toEqual({ ok: true, rules: ['D1'], lost: true, nodes: [1] })
  })

  test('no row of a frame with a bad checksum is used', async () => {
    const damaged = compressFrame(lines(first))
    damaged[damaged.length - 1] ^= 1
    const file = Buffer.concat([frames(HEADER, lines(start)), damaged, frames(lines(second, end))])
    expect(await read(file, SALVAGE)).toEqual({ ok: false, rules: ['F5', 'D5'], lost: true, nodes: [2] })
  })

  test('a wrong frame length is told from a torn tail, though DSH opens both', async () => {
    const damaged = compressFrame(lines(second))
    damaged[8] ^= 1
    const file = Buffer.concat([frames(HEADER, lines(start, first)), damaged, frames(lines(end))])
    expect(await read(file)).toEqual({ ok: true, rules: ['F5'], lost: true, nodes: [1] })
  })

  test('a skippable frame that is too long', async () => {
    const file = Buffer.concat([frames(HEADER, lines(start, first)), SKIPPABLE.subarray(0, -1)])
    expect(await read(file, SALVAGE)).toEqual({ ok: false, rules: ['F5'], lost: true, nodes: [1] })
  })

  test('a last line with no end does not show that a fault before it was committed', async () => {
    const file = HEADER + lines(start, first, '{"type":\n', end).trimEnd()
    for (const options of [{}, SALVAGE])
      expect(await read(file, options)).toMatchObject({ ok: true, nodes: [1] })
  })

  test('the report stays short, and still shows a loss', async () => {
    const { rules, lost } = await read(
      HEADER + lines(start, '\n'.repeat(500), 'junk\n', second, end),
      SALVAGE,
    )
    expect(rules).toHaveLength(101)
    expect(lost).toBe(true)
  })
})

test.for([
  ['plain', Buffer.from(HEADER + BODY)],
  ['zstd', frames(HEADER, BODY)],
])('a %s stream may arrive a byte at a time', async ([, bytes]) => {
  const stream = Array.from(bytes, (byte) => Uint8Array.of(byte))
  expect(await read(stream)).toEqual({ ok: true, rules: [], lost: false, nodes: [1, 2] })
})
