import { describe, expect, test } from 'vitest'
import { Eraser } from '../../../src/repair/erase-rows.ts'
import { Secret } from '../../../src/repair/erase-secret.ts'

const KEY = 'sk-live-4Fq9/Zr7+Lm2"Xc8Vb1Nd6Hs3'
const mask = (text, reach = 'short', secret = KEY) =>
  Secret.of(secret).value.mask(text, reach).replace(/\*+/g, '*')
const quoted = (text) => JSON.stringify(text).slice(1, -1)

describe('a secret in text', () => {
  test.for([
    ['as it is', KEY],
    ['in JSON', quoted(KEY)],
    ['in JSON in JSON in JSON', quoted(quoted(quoted(KEY)))],
    ['with escapes that JSON does not need', quoted(KEY).replace('/', '\\/').replace('+', '\\u002B')],
    ['in a URL', encodeURIComponent(KEY)],
    ['twice', KEY + KEY],
  ])('is found %s', ([, form]) => {
    expect(mask(`a\\n ${form} z`, 'whole')).toBe('a\\n * z')
  })

  test.for([
    [`key ${KEY.slice(0, 9)}`, 'key *'],
    [`${KEY.slice(0, 12)}… and more`, '*… and more'],
    [`${KEY.slice(0, 10)} (1)`, '* (1)'],
    [`{"text":"${KEY.slice(-9)} ok"}`, '{"text":"* ok"}'],
    [`glued${KEY.slice(-8)} on`, 'glued* on'],
    [`it begins ${KEY.slice(0, 16)}, I think`, 'it begins *, I think'],
    [`${KEY.slice(0, 11)}\n\n[... pruned ...]\n\n${KEY.slice(-8)} ok`, '*\n\n[... pruned ...]\n\n* ok'],
  ])('is found cut short in %j, but only in a file that holds it', ([text, masked]) => {
    expect(mask(text)).toBe(masked)
    expect(mask(text, 'long')).toBe(text)
  })

  test('half of it counts in any file', () => {
    expect(mask(`${KEY.slice(0, 17)}... (line truncated)`, 'long')).toBe('*... (line truncated)')
  })

  test.for([
    [KEY, 'sk-live-4Fq9-another-key'],
    [KEY, 'keys begin with sk-live- there'],
    ['postgres://ann:Xc8Vb1@db/production', 'production (/production) runs on postgres'],
  ])('%s leaves %j alone', ([secret, text]) => {
    expect(mask(text, 'short', secret)).toBe(text)
  })

  test('of several lines is found line by line, but not by the lines that all keys share', () => {
    const pem = '-----BEGIN KEY-----\nMIIEvQIBADANBgkq\nAb==\n-----END KEY-----\n'
    expect(mask(`1: ${pem.replaceAll('\n', '\n2: ')}`, 'long', pem)).toContain('BEGIN KEY-----\n2: *\n2: ')
    expect(mask(`[${pem.replaceAll('\n', '\r\n')}]`, 'long', pem)).toBe('[*\r\n]')
  })

  test('that holds the filler gets another', () => {
    expect(mask('x ********', 'whole', '********')).toBe('x ########')
  })
})

describe('rows', () => {
  const erase = (...rows) => {
    const eraser = new Eraser(Secret.of(KEY).value, 'short')
    const text = rows.map((row) => eraser.row(`${JSON.stringify(row)}\n`)).join('') + eraser.finish()
    return {
      eraser,
      rows: text
        .trimEnd()
        .split('\n')
        .map((row) => JSON.parse(row)),
    }
  }
  const stars = (length = KEY.length) => '*'.repeat(length)
  const chunk = (chunk) => ({ type: 'assistant/chunk', data: { chunk } })

  test('deltas are joined across packed rows, other blocks and other events', () => {
    const packed = (texts) => ({ type: 'text-chunks', data: { index: 0, dt: [1], texts } })
    const delta = (index, text) => chunk({ type: 'text-delta', index, text })
    const between = [delta(1, 'other'), { type: 'session/title', data: { title: 'a' } }]
    const { rows } = erase(
      packed([`> ${KEY.slice(0, 2)}`, KEY.slice(2, 5)]),
      ...between,
      delta(0, `${KEY.slice(5)}!`),
    )
    expect(rows).toEqual([packed(['> **', '***']), ...between, delta(0, `${stars(KEY.length - 5)}!`)])
  })

  test('reasoning that changes loses its signature, in the stream too', () => {
    const reply = (text, block) => [
      chunk({ type: 'reasoning-delta', index: 0, text }),
      chunk({ type: 'finish', replayState: { blocks: [block] } }),
      {
        type: 'assistant/message',
        data: { content: [{ type: 'reasoning', text }], source: { blocks: [block] } },
      },
    ]
    const signed = { type: 'reasoning', signature: 'abc' }
    const { rows } = erase(...reply(KEY, signed), ...reply('plain', signed))
    expect(rows).toEqual([...reply(stars(), { type: 'reasoning' }), ...reply('plain', signed)])
  })

  test("a tool's own data is erased whole, and DSH's ids are left and reported", () => {
    const tool = erase({ data: { arguments: { id: KEY, [KEY]: [KEY] } } })
    expect(tool.rows).toEqual([{ data: { arguments: { id: stars(), [stars()]: [stars()] } } }])
    expect(tool.eraser.isInStructure).toBe(false)
    const own = erase({ data: { callId: KEY } })
    expect([own.rows, own.eraser.isInStructure]).toEqual([[{ data: { callId: KEY } }], true])
  })
})
