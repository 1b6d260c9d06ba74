/** Whatever the bytes are, the reader gives a result or a `LogError`, and so does all that works on its result. */
import { constants, zstdCompressSync } from 'node:zlib'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { FRAME_MAGIC, scanFrame } from '../../src/log/codec/frames.ts'
import { LogError, encodeLog } from '../../src/log/index.ts'
import { History, planRecall, previewRecall } from '../../src/recall/index.ts'
import { deriveMessages, loadLog } from '../../src/surface-fold/index.ts'
import { histories } from '../../src/testing/index.ts'
import { dshRecall } from '../support/cli.ts'
import { scratchHome } from '../support/home.ts'
import { oddValues, withOddValues } from '../support/odd-values.ts'
import { inUsualRun, runs } from '../support/property.ts'

const stories = histories({ maxMoves: 5, otherPlugins: true })

/** `refused` for a `LogError`, else DSH's verdict. Anything else that is thrown fails the test. */
async function outcomeOf(bytes, salvage) {
  let history
  const observe = (header) => ((history = new History(header)), (event) => history.append(event))
  try {
    const { ok, problems, surface } = await loadLog(bytes, { salvage, observe })
    expect(ok).toBe(problems.every(({ severity }) => severity === 'warning'))
    deriveMessages(surface)
    for (const request of [
      { undo: true },
      ...history.visibility.prompts.map(({ seq }) => ({ boundary: seq })),
    ]) {
      previewRecall(history, request)
      planRecall(history, request, { id: 'x', time: 1 })
    }
    return ok ? 'opens' : 'refused'
  } catch (error) {
    if (error instanceof LogError) return 'refused'
    throw error
  }
}

test('the frame scanner finds the end of any frame that zstd writes, and calls each part of it torn', async () => {
  const params = fc.record({
    [constants.ZSTD_c_checksumFlag]: fc.nat(1),
    [constants.ZSTD_c_contentSizeFlag]: fc.nat(1),
    [constants.ZSTD_c_compressionLevel]: fc.integer({ min: -5, max: 5 }),
  })
  const content = fc.tuple(fc.uint8Array({ maxLength: 300 }), fc.constantFrom(1, 2, 300, 3000))
  const property = fc.property(content, params, fc.nat(), ([unit, repeats], params, cut) => {
    const frame = zstdCompressSync(Buffer.concat(Array(repeats).fill(unit)), { params })
    expect(scanFrame(Buffer.concat([frame, frame]), 0)).toEqual({ state: 'whole', end: frame.length })
    expect(scanFrame(frame.subarray(0, cut % frame.length), 0)).toEqual({ state: 'torn' })
  })
  await fc.assert(property, runs(300))
})

test('damaged bytes', async () => {
  const junk = fc.oneof(
    fc.uint8Array(),
    fc.uint8Array().map((bytes) => Buffer.concat([FRAME_MAGIC, bytes])),
  )
  const splices = fc.array(fc.tuple(fc.nat(), fc.nat(20), junk), { minLength: 1, maxLength: 3 })
  const encodings = fc.constantFrom('plain', 'zstd')
  const property = fc.asyncProperty(
    stories,
    encodings,
    splices,
    fc.boolean(),
    async (script, encoding, splices, salvage) => {
      const { header, events } = script.play()
      let bytes = encodeLog(header, events, encoding)
      for (const [place, removed, inserted] of splices) {
        const at = place % (bytes.length + 1)
        bytes = Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + removed)])
      }
      expect(['opens', 'refused']).toContain(await outcomeOf(bytes, salvage))
    },
  )
  await fc.assert(property, runs(400))
})

test('rows with any value in any place', async () => {
  const seen = new Set()
  const property = fc.asyncProperty(stories, oddValues(6), fc.boolean(), async (script, edits, salvage) => {
    seen.add(await outcomeOf(withOddValues(script.play(), edits), salvage))
  })
  await fc.assert(property, runs(1000))
  inUsualRun(() => expect(seen).toEqual(new Set(['opens', 'refused'])))
})

test('no such row makes a command throw', async () => {
  const { home, write } = scratchHome()
  const commands = ['list', 'verify', 'replay story', 'history story', 'export story --format html']
  const property = fc.asyncProperty(stories, oddValues(6), async (script, edits) => {
    write('sessions/--project--/story/session.jsonl', withOddValues(script.play(), edits))
    for (const command of commands)
      expect((await dshRecall([...command.split(' '), '--home', home])).status).toBeOneOf([0, 1])
  })
  await fc.assert(property, runs(150))
})
