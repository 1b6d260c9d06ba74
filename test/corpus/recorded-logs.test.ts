import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeLog } from '../../src/log/index.ts'
import { deriveMessages, loadLog } from '../../src/surface-fold/index.ts'

const CORPUS = join(import.meta.dirname, '../../../shared/corpus')

const recorded = (folder, logs) =>
  Object.entries(JSON.parse(readFileSync(join(CORPUS, folder, 'expected.json'), 'utf8'))).map(
    ([name, expected]) => ({ name, expected, file: join(CORPUS, folder, logs, name) }),
  )
const logs = [...recorded('v4', '.'), ...recorded('v0', 'sessions')]

async function loadWithEvents(source) {
  const events = []
  const log = await loadLog(source, { unpack: true, observe: () => (event) => events.push(event) })
  return { log, events }
}

test('all recorded logs are there', () => {
  expect(logs).toHaveLength(12)
})

test.for(logs)("$name gives DSH's nodes and messages", async ({ file, expected }) => {
  const { problems, surface } = await loadLog(file)
  expect(problems).toEqual([])
  expect({
    nodes: surface.nodes.map(({ seq }) => seq),
    messageIds: deriveMessages(surface).map(({ id }) => id),
  }).toEqual(expected)
})

test.for(logs)('$name is the same after we write it again', async ({ file }) => {
  const original = await loadWithEvents(file)
  const again = await loadWithEvents(encodeLog(original.log.header, original.events, 'zstd'))
  expect(again.events).toEqual(original.events)
  expect(again.log.header).toEqual(original.log.header)
})
