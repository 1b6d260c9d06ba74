import { describe, expect, test } from 'vitest'
import { credentialsIn } from '../../../src/offline/secrets/detector.ts'
import { Eraser } from '../../../src/repair/secrets/eraser.ts'
import { partsOfGiven } from '../../../src/repair/secrets/parts.ts'
import { encodeRow } from '../../../src/repair/secrets/rows.ts'
import { Secret } from '../../../src/repair/secrets/secret.ts'
import { madeUp, privateKey } from '../../support/made-up-keys.ts'

const KEY = 'sk-live-4Fq9Zr/7+Lm2"Xc8Vb1Nd6Hs3Tj5'
const secretOf = (text) => new Secret(partsOfGiven(text, credentialsIn).value)
const quoted = (text) => JSON.stringify(text).slice(1, -1)

/** The text as it becomes in a file that holds the secret, and in any other file. A run of stars is shown as one. */
function masked(text, given = KEY) {
  const secret = secretOf(given)
  const found = secret.findIn(text)
  expect(found.length === 0 || secret.mayBeIn(JSON.stringify(text))).toBe(true)
  const show = (spans) => secret.mask(text, spans).replace(/\*+/g, '*')
  return { holding: show(found), other: show(found.filter(({ isProof }) => isProof)) }
}

describe('a secret in text', () => {
  test.for([
    ['as it is', KEY],
    ['in JSON', quoted(KEY)],
    ['in JSON in JSON in JSON', quoted(quoted(quoted(KEY)))],
    ['with escapes that JSON does not need', quoted(KEY).replace('/', '\\/').replace('+', '\\u002B')],
    ['in a URL', encodeURIComponent(KEY)],
    ['twice', KEY + KEY],
  ])('is found %s', ([, form]) => {
    expect(masked(`a\\n ${form} z`).other).toBe('a\\n * z')
  })

  test('is found however far apart it stands in a long text', () => {
    const gaps = [0, 1, 300, 630, 640, 650, 1270, 1290, 1900, 5000].map(
      (length) => ` ${'\\'.repeat(2 * length)} `,
    )
    expect(masked(gaps.join(quoted(KEY))).other).toBe(gaps.join('*'))
  })

  test.for(['', 'a', 'ab', 'user:'])('is found in Base64, behind %j', (before) => {
    const { other } = masked(btoa(`${before + KEY} and more`))
    expect(other).toMatch(/^\w{0,7}\*\w{11,14}=*$/)
  })

  test('with no letter of ASCII is found under escapes too', () => {
    const secret = '芝麻开门芝麻关门'
    const inJson = secret.replace(/./g, (char) => `\\u${char.charCodeAt(0).toString(16)}`)
    expect(masked(`${secret} ${inJson} ${encodeURIComponent(secret)}`, secret).other).toBe('* * *')
  })

  test.for([
    [`key ${KEY.slice(0, 19)}`, 'key *'],
    [`${KEY.slice(0, 14)}… and more`, '*… and more'],
    [`{"text":"${KEY.slice(-9)} ok"}`, '{"text":"* ok"}'],
    [`it begins ${KEY.slice(0, 18)}, I think`, 'it begins *, I think'],
    [`${KEY.slice(0, 14)}\n\n[... pruned ...]\n\n${KEY.slice(-8)} ok`, '*\n\n[... pruned ...]\n\n* ok'],
  ])('is found cut short in %j, but only in a file that holds it', ([text, holding]) => {
    expect(masked(text)).toEqual({ holding, other: text })
  })

  test('a long piece at a cut counts in any file', () => {
    expect(masked(`${KEY.slice(0, 24)}... (line truncated)`).other).toBe('*... (line truncated)')
  })

  const JWT = `eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.${madeUp(43)}`
  const ADDRESS = 'postgres://app:Xc8Vb1Nd6Hs3@db.internal:5432/shop'
  test.for([
    [KEY, `${KEY.slice(0, 26)}another`],
    [KEY, `another${KEY.slice(-20)}`],
    [KEY, 'keys begin with sk-live-'],
    [`sk-ant-api03-${madeUp(40)}`, 'sk-ant-api03-…'],
    [JWT, `${JWT.slice(0, 60)}...`],
    [`a1b2c3d4e5:${madeUp(30)}`, 'the client is a1b2c3d4e5'],
    [ADDRESS, 'db.internal:5432/shop'],
    [ADDRESS, 'postgres://app:other@db.internal:5432/shop'],
    [ADDRESS, 'postgres://app:…'],
    ['postgres://postgres:postgres@localhost/shop', 'we use postgres'],
    ['postgres://app:Summer2024@localhost/shop', 'Summer2024Sale'],
    ['correct horse battery staple', 'a correct horse…'],
    [`{\n  "type": "module",\n  "token": "${madeUp(32)}"\n}`, '{\n  "type": "module",\n  "token": "none"\n}'],
    [
      `COMMIT=3f786850e387550fdab836ed7e6dc881de23001b\nTOKEN=${madeUp(32)}`,
      '3f786850e387550fdab836ed7e6dc881de23001b',
    ],
  ])('%s leaves %j alone', ([secret, text]) => {
    expect(masked(text, secret).holding).toBe(text)
  })

  test.for([
    [ADDRESS, 'Xc8Vb1Nd6Hs3'],
    [`{\n  "type": "module",\n  "token": "${madeUp(32)}"\n}`, madeUp(32)],
    [`export KEY="ghp_${madeUp(36)}"`, `ghp_${madeUp(36)}`],
    ['7Kq2-9Zx4-1Bm8\n5Wd3-8Rt6-2Hn7', '5Wd3-8Rt6-2Hn7'],
  ])('the credential within %j goes by itself too', ([secret, part]) => {
    expect(masked(`it is ${part}.`, secret).other).toBe('it is *.')
  })

  test('a password that others may have thought of goes by itself only in a file that holds the secret', () => {
    const text = 'PGPASSWORD=Summer2024'
    expect(masked(text, 'postgres://app:Summer2024@db/shop')).toEqual({
      holding: 'PGPASSWORD=*',
      other: text,
    })
  })

  test('a private key is found line by line, but not by what all keys share', () => {
    const [pem, other] = [privateKey('one'), privateKey('two')]
    const numbered = (key) => key.replaceAll('\n', '\n2: ')
    expect(masked(numbered(pem), pem).other).toBe(numbered(pem.replace(/^(?!b3Bl)\w.*$/gm, '*')))
    expect(masked(`[${pem.replaceAll('\n', '\r\n')}]`, pem).other).toBe('[*]')
    const cut = `${other.slice(0, 70)}...`
    expect(masked(other + cut, pem).holding).toBe(other + cut)
  })

  test('that holds the filler gets another', () => {
    expect(secretOf('********').mask('x ********')).toBe('x ########')
  })
})

describe('rows', () => {
  const erase = (...rows) => {
    const eraser = new Eraser(secretOf(KEY))
    const done = [...rows.flatMap((row) => eraser.row(JSON.stringify(row))), ...eraser.finish()]
    return { eraser, rows: done.map((row) => JSON.parse(encodeRow(row))) }
  }
  const stars = (length = KEY.length) => '*'.repeat(length)
  const chunk = (chunk) => ({ type: 'assistant/chunk', data: { chunk } })
  const prompt = (seq, text) => ({ type: 'user/message', seq, surfaceOp: 'append', data: { text } })
  const title = (title) => ({ type: 'session/title', data: { title } })

  test('deltas are joined across packed rows, other blocks and other events', () => {
    const packed = (texts) => ({ type: 'text-chunks', data: { index: 0, dt: [1], texts } })
    const delta = (index, text) => chunk({ type: 'text-delta', index, text })
    const between = [delta(1, 'other'), title('a')]
    const { rows } = erase(
      packed([`> ${KEY.slice(0, 2)}`, KEY.slice(2, 5)]),
      ...between,
      delta(0, `${KEY.slice(5)}!`),
    )
    expect(rows).toEqual([packed(['> **', '***']), ...between, delta(0, `${stars(KEY.length - 5)}!`)])
  })

  test('a title loses however little of the secret it took from a prompt, and no other title changes', () => {
    const { rows } = erase(prompt(1, `Use\n${KEY}`), title('Use sk-live-4F (1)'), title('About sk-live-'))
    expect(rows.slice(1)).toEqual([title(`Use ${stars(10)} (1)`), title('About sk-live-')])
  })

  test('so does the title of a branch of a branch', () => {
    const { rows } = erase(prompt(1, `Use ${KEY}`), title('Use sk-live-4F (1) (2)'))
    expect(rows[1]).toEqual(title(`Use ${stars(10)} (1) (2)`))
  })

  test('so does a title that was cut within a character', () => {
    const { rows } = erase(prompt(1, `Use ${KEY}`), title('Use sk-live-4F\uFFFD'))
    expect(rows[1]).toEqual(title(`Use ${stars(10)}\uFFFD`))
  })

  describe('signatures', () => {
    const signed = { replayState: { blocks: [{ type: 'reasoning', signature: 'abc' }] } }
    const reply = (seq, text, record) => [
      chunk({ type: 'reasoning-delta', index: 0, text }),
      chunk({ type: 'finish', ...record }),
      {
        type: 'assistant/message',
        seq,
        surfaceOp: 'append',
        data: { content: [{ text }], source: { ...record } },
      },
    ]

    test('a reply that changes loses them, in its stream too, and so does each later one', () => {
      const { rows } = erase(
        ...reply(1, 'before', signed),
        ...reply(2, KEY, signed),
        ...reply(3, 'after', signed),
      )
      expect(rows).toEqual([
        ...reply(1, 'before', signed),
        ...reply(2, stars(), {}),
        ...reply(3, 'after', {}),
      ])
    })

    test('a reply that was made after the secret had been recalled keeps them', () => {
      const recall = {
        type: 'user/message',
        seq: 4,
        surfaceOp: { startSeq: 1, endSeq: 3 },
        sourceEventSeqs: [[1, 3]],
      }
      const { rows } = erase(
        prompt(1, KEY),
        ...reply(3, 'a', signed),
        recall,
        title(KEY),
        ...reply(6, 'b', signed),
      )
      expect(rows).toEqual([
        prompt(1, stars()),
        ...reply(3, 'a', {}),
        recall,
        title(stars()),
        ...reply(6, 'b', signed),
      ])
    })

    test('a summary of the secret does not help while a reply that lost them is still sent', () => {
      const summary = {
        type: 'user/message',
        seq: 4,
        surfaceOp: { startSeq: 1, endSeq: 1 },
        sourceEventSeqs: [1],
      }
      const { rows } = erase(prompt(1, KEY), ...reply(3, 'a', signed), summary, ...reply(6, 'b', signed))
      expect(rows.slice(-3)).toEqual(reply(6, 'b', {}))
    })
  })

  test("a tool's own data is erased whole, and DSH's ids are left and reported", () => {
    const tool = erase({ data: { arguments: { id: KEY, [KEY]: [KEY] } } })
    expect(tool.rows).toEqual([{ data: { arguments: { id: stars(), [stars()]: [stars()] } } }])
    expect(tool.eraser.isInStructure).toBe(false)
    const own = erase({ data: { callId: KEY } })
    expect([own.rows, own.eraser.isInStructure]).toEqual([[{ data: { callId: KEY } }], true])
  })

  test('a trace says what goes, and holds no half of another word', () => {
    const { eraser } = erase(
      prompt(1, `${madeUp(60)} is not ${KEY.slice(0, 18)}, but ${KEY} and ${madeUp(60)}`),
    )
    expect(eraser.traces).toEqual([
      { seq: 1, type: 'user/message', snippet: '… is not [start of the secret], but [secret]…' },
    ])
  })
})
