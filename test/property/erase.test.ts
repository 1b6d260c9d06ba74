/** The model of an erased log is the log of the same history, in which the filler was typed instead of the secret. */
import { readFileSync, rmSync, statSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { eraseSecret } from '../../src/offline/index.ts'
import { histories, story } from '../../src/testing/index.ts'
import { Script } from '../../src/testing/script.ts'
import { judge } from '../support/dsh/judge.ts'
import { plainText, scratchHome } from '../support/home.ts'
import { madeUp } from '../support/made-up-keys.ts'
import { runs } from '../support/property.ts'
import { filesHolding, storedText } from '../support/stored-text.ts'

const keys = (unit) =>
  fc.string({ unit, minLength: 9, maxLength: 70, size: 'max' }).map((rest) => `k9~${rest}~Z`)
// A recall keeps a long run of letters out of its title, where it would let the filler in.
const plainKeys = keys(fc.constantFrom(...Array.from('ABCDEFGHJKLMNPQRSTUVW'))).map((key) =>
  key.replace(/\w{10}/g, '$&~'),
)
const awkwardKeys = keys(fc.constantFrom(...Array.from('ABCDEFGHJKLMNPQ"\\/%+<é密🙂')))

/** The same history, with the word in its prompts, replies, steering, tool calls, results and summaries. */
function saying(word, { version, moves }) {
  const inTool = (tool) =>
    Array.isArray(tool)
      ? tool.map(inTool)
      : { ...tool, input: { command: `curl -H ${word}` }, output: `KEY=${word}\n` }
  const inMove = (move) => {
    if (move.kind === 'compact') return { ...move, options: { ...move.options, summary: `uses ${word}` } }
    if (move.kind !== 'turn') return move
    const { tools, steer } = move.options
    const options = {
      ...move.options,
      reply: `Got ${word}.`,
      tools: tools?.map(inTool),
      steer: steer && word,
    }
    return { ...move, text: `${word} ${move.text}`, options }
  }
  return new Script(version, moves.map(inMove)).play()
}

async function erased(secret, session, encoding, check) {
  const { home, store } = scratchHome()
  const file = store(session, { encoding })
  const { value } = await eraseSecret(secret, 'all', {
    home,
    tempFolder: home,
    write: true,
    dshStopped: true,
  })
  expect(value).toMatchObject([{ file, erased: true }])
  await check(storedText(file), home)
  rmSync(home, { recursive: true })
}

/** Every prompt holds the secret, so every signature is stale. */
const unsigned = (log) =>
  log.replace(/^.*"signed_.*$/gm, (row) =>
    JSON.stringify(JSON.parse(row), (key, value) => (key === 'replayState' ? undefined : value)),
  )

const encodings = fc.constantFrom('zstd', 'plain')

test('no trace is left, and nothing else has changed but the signatures', async () => {
  await fc.assert(
    fc.asyncProperty(histories({ otherPlugins: true }), plainKeys, encodings, (script, secret, encoding) =>
      erased(secret, saying(secret, script), encoding, (text) =>
        expect(text).toBe(unsigned(plainText(saying('*'.repeat(secret.length), script)))),
      ),
    ),
    runs(50),
  )
})

test('a secret that has to be escaped goes too, and DSH 0.2 opens the log with the same surface', async () => {
  await fc.assert(
    fc.asyncProperty(histories({ maxMoves: 6 }), awkwardKeys, encodings, (script, secret, encoding) => {
      const session = saying(secret, script)
      return erased(secret, session, encoding, async (text, home) => {
        expect(text).not.toContain('k9~')
        expect(filesHolding(secret, home)).toEqual([])
        const [before, after] = [await judge(session), await judge(text)]
        expect([after.error, after.nodes]).toEqual([before.error, before.nodes])
        const calls = after.events?.filter(({ type }) => type === 'tool/call') ?? []
        for (const { data } of calls) expect(JSON.parse(data.arguments).command).toMatch(/^curl -H \*+$/)
      })
    }),
    runs(30),
  )
})

/** Ways in which people hand over a credential, each with text that is no secret around it. */
const wrappings = fc.constantFrom(
  (token) => `sk-ant-api03-${token}`,
  (token) => `postgres://app:${token}@db.internal:5432/shop`,
  (token) => `{\n  "type": "module",\n  "commit": "3f786850e387550fdab8",\n  "token": "${token}"\n}`,
  (token) => `NODE_ENV=production\nAPI_KEY=${token}\nLOG_LEVEL=information`,
  (token) => `curl -H "Authorization: Bearer ${token}" https://api.example.com/v1/orders`,
  (token) => `eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.${token}`,
)

test('text that only shares a line or a piece with the secret never changes, and a log without it is not written', async () => {
  const cuts = fc.array(fc.tuple(fc.nat(100), fc.constantFrom('', '…', '...', ' and so on', '\n\n[cut]')), {
    maxLength: 6,
  })
  await fc.assert(
    fc.asyncProperty(wrappings, fc.nat(), cuts, fc.constantFrom(0, 4), async (wrap, seed, cuts, version) => {
      const token = `q7${madeUp(32, String(seed))}4Z`
      const [head, tail] = wrap(token).split(token)
      const lookalikes = [
        wrap(`x${madeUp(32, `${seed}'`)}x`),
        wrap(`${token.slice(0, 20)}-another`),
        wrap(`another-${token.slice(-20)}`),
        ...(head + tail).split('\n'),
        ...cuts.flatMap(([length, mark]) => [head.slice(0, length) + mark, mark + tail.slice(-length)]),
      ]
      const telling = (id, last) =>
        [...lookalikes.filter((text) => text.trim()), `last: ${last}`].reduce(
          (session, text) => session.turn(text, { reply: text }),
          story(version, { id }),
        )
      const { home, store } = scratchHome()
      const [holding, other] = [store(telling('holding', wrap(token))), store(telling('other', 'nothing'))]
      const untouched = [readFileSync(other), statSync(other).ino]

      await eraseSecret(wrap(token), 'all', { home, tempFolder: home, write: true, dshStopped: true })
      expect([readFileSync(other), statSync(other).ino]).toEqual(untouched)
      expect(storedText(holding)).toBe(plainText(telling('holding', '*'.repeat(wrap(token).length))))
      rmSync(home, { recursive: true })
    }),
    runs(40),
  )
})
