import { expect, test } from 'vitest'
import { producerOf } from '../../../src/log/index.ts'
import { History } from '../../../src/recall/tree/history.ts'
import { queuedPrompts } from '../../../src/recall/plan/queue.ts'
import { sideEffectsOf } from '../../../src/recall/plan/side-effects.ts'
import { estimateMessage } from '../../../src/recall/format/tokens.ts'
import { event, header, say } from '../log/rows.ts'

const queue = (seq, start, text) =>
  event(seq, 'agent/inbox/spliced', { target: 'next-turn', start, inserted: [say(seq, text).data] })
const waiting = (history) =>
  queuedPrompts(history).map(({ message, discard }) => [message.content[0].text, discard.data.start])

test("a v4 fork inherits its parent's queue, and a v0 fork does not", () => {
  const marker = event(1, 'session/end-seed', { inherited: true })
  const v4 = new History(header(4, { isSeeded: true }), [queue(0, 0, 'parent'), marker, queue(2, 1, 'own')])
  expect(waiting(v4)).toEqual([
    ['parent', 0],
    ['own', 0],
  ])
  const v0 = new History(header(0, { seedLength: 1 }), [queue(0, 0, 'parent'), queue(1, 0, 'own')])
  expect(waiting(v0)).toEqual([['own', 0]])
})

test('a system prompt is priced as one string', () => {
  const content = ['12345', '678'].map((text) => ({ type: 'text', text }))
  expect(estimateMessage({ role: 'system', content })).toBe(2 + 4)
  expect(estimateMessage({ role: 'user', content })).toBe(2 + 1 + 3 * 4)
})

test('offloading an image leaves its price', () => {
  const image = { type: 'image', attachment: { attachmentId: 'a' } }
  const price = (block) => estimateMessage({ role: 'user', content: [block] })
  expect(price({ ...image, offloaded: true })).toBe(price(image))
})

test('what was sent to a terminal counts as a command', () => {
  const call = (seq, name, input) =>
    event(seq, 'tool/call', { callId: name, name, arguments: JSON.stringify(input) })
  const calls = [call(0, 'terminal_send', { text: 'make' }), call(1, 'send_message', { text: 'hello' })]
  expect(sideEffectsOf(calls).commands).toEqual(['make'])
})

test.for([
  ['tools-code-mode', 'ptc-mode'],
  ['tools-ptc', 'ptc-mode'],
  ['dsh-compaction-basic', 'compact-basic'],
])('the early producer %s goes by its v4 name', ([plugin, kind]) => {
  expect(producerOf({ source: { kind: 'plugin', plugin } })).toBe(kind)
})
