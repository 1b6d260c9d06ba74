import { expect, test } from 'vitest'
import { withoutSignatures } from '../../../src/recall/format/signatures.ts'

const source = { kind: 'model', provider: 'p', model: 'm' }
const withBlocks = (...blocks) => ({ ...source, replayState: { response: { kind: 'pi-ai' }, blocks } })

test.for([
  ["Claude's thinking", { type: 'reasoning', thinkingSignature: 'EqQB' }],
  ["DeepSeek's thinking", { type: 'reasoning', signature: 'abc' }],
  ["the id of OpenAI's message", { type: 'text', textSignature: '{"v":1,"id":"msg_1"}' }],
  ["Gemini's call", { type: 'tool-call', thoughtSignature: 'Q2lR' }],
])("a reply with a signature on %s loses all of the provider's record", ([, block]) => {
  expect(withoutSignatures(withBlocks({ type: 'text' }, block))).toStrictEqual(source)
})

test.for([
  source,
  withBlocks({ type: 'reasoning' }, { type: 'tool-call' }),
  withBlocks({ type: 'reasoning', thinkingSignature: 'reasoning_content' }),
])('a reply that nothing binds stays as it is: %#', (unsigned) => {
  expect(withoutSignatures(unsigned)).toBe(unsigned)
})
