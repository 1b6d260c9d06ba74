/** A log that takes many reads and many calls to zlib, where the other tests' logs fit in one. */
import { hash } from 'node:crypto'
import { expect, test } from 'vitest'
import { encodeBatch } from '../../src/log/codec/encode.ts'
import { encodeLog } from '../../src/log/index.ts'
import { deriveMessages, loadLog } from '../../src/surface-fold/index.ts'
import { story } from '../../src/testing/index.ts'
import { store } from './offline-session.ts'

const noise = (seed) =>
  Array.from({ length: 400 }, (_, index) => hash('sha512', `${seed} ${index}`, 'base64'))

test('it is read whole, however much one stretch expands after another', async () => {
  const told = story(4)
  for (let turn = 0; turn < 300; turn++) {
    const isDense = Math.floor(turn / 50) % 2 === 0
    told.turn(`prompt ${turn}`, { reply: isDense ? noise(turn).join('') : '撤回'.repeat(30_000) })
  }
  const { header, events } = told
  const frames = events.map((event) => encodeBatch(header, [event], 'zstd'))
  const { file, bytes } = store(told, 'zstd', Buffer.concat([encodeLog(header, [], 'zstd'), ...frames]))
  expect(bytes.length).toBeGreaterThan(3 * 2 ** 20)

  const { problems, eventCount, surface } = await loadLog(file)
  expect({ problems, eventCount }).toEqual({ problems: [], eventCount: events.length })
  expect(deriveMessages(surface)).toEqual(deriveMessages(told))
})
