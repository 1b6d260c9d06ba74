/** The law of dropping, mixed with recalls, switches, compactions, pruned results, forks and restarts. */
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { contextOf } from '../../src/conversation/context.ts'
import { viewOf } from '../../src/conversation/view.ts'
import { eraseSecret, recallInLog, repairLog, replayLog } from '../../src/offline/index.ts'
import { Script, Story, assertSurvives, histories, recallLaws } from '../../src/testing/index.ts'
import { opened } from '../support/dsh/judge.ts'
import { scratchHome } from '../support/home.ts'
import { runs } from '../support/property.ts'
import { assertAgreesWithModel, wordsIn } from './agreement.ts'
import { PlainModel } from './plain-model.ts'
import { isFiller, isFilesLine, sent, textsOf, transcriptOf } from './transcript.ts'

const uncrashed = ({ version, moves }) =>
  new Script(
    version,
    moves.map((move) => ({ ...move, crash: undefined })),
  )

/**
 * All that the model gets, with the system prompt's updates. Before v4 a tombstone has to say something, and may stand
 * for a line about files, so only on v4 do those lines keep their very places.
 */
const requestOf = ({ header, messages }) =>
  messages
    .filter(
      (message) =>
        message.role !== 'developer' && !isFiller(message) && (header.version === 4 || !isFilesLine(message)),
    )
    .map(sent)

const marksOf = ({ history }) =>
  history.visibility.drops.inForce.map(({ seq, attachment }) => [seq, attachment])

/** Everything that stands and is not dropped, also if a summary covers it. */
function partsOf({ events, history: { visibility } }) {
  const isNamed = ({ type, data }) =>
    type === 'tool/result' || (type === 'user/message' && data.source.kind === 'user')
  return events
    .filter((event) => event.surfaceOp === 'append' && isNamed(event) && visibility.isVisible(event.seq))
    .flatMap(({ seq, data }) => [
      { seq },
      ...(JSON.stringify(data).includes('attachmentId') ? [{ seq, attachment: 0 }] : []),
    ])
    .filter((part) => !visibility.drops.of(part))
}

const forEachPart = (scripts, law, numRuns) =>
  fc.assert(
    fc.asyncProperty(scripts, fc.nat(), async (script, pick) => {
      const story = script.play()
      const parts = partsOf(story)
      fc.pre(parts.length > 0)
      const { seq, attachment } = parts[pick % parts.length]
      await law(story, seq, { attachment })
    }),
    runs(numRuns),
  )

describe.for([4, 3, 0] as const)('on v%i', (version) => {
  const scripts = histories({ versions: [version], drops: true, maxMoves: 16 })
  const whole = scripts.map(uncrashed)

  test.for([false, true])(
    "the model's history is the plain model's, with other plugins: %s",
    async (otherPlugins) => {
      const mixed = histories({ versions: [version], drops: true, otherPlugins, maxMoves: 20 }).map(uncrashed)
      await fc.assert(
        fc.property(mixed, (script) => void script.play(assertAgreesWithModel)),
        runs(50),
      )
    },
  )

  test('with crashes too, the log survives, a strict provider takes the request, and no dropped word is in it', async () => {
    await fc.assert(
      fc.asyncProperty(scripts, async (script) => {
        const story = script.play((told) => {
          recallLaws.keepsCallsWhole(told)
          recallLaws.leavesNoTrace(told)
        })
        await assertSurvives(story)
      }),
      runs(40),
    )
  })

  test('DSH 0.2 opens it with the history of the plain model, and what is dropped can be put back afterwards', async () => {
    await forEachPart(
      whole,
      async (story, seq, options) => {
        const before = new PlainModel(story.events).transcript
        const messageId = story.history.messageAt(seq).id
        const upgraded = await opened(story.drop(seq, options))
        expect(textsOf(transcriptOf(upgraded.messages))).toEqual(
          textsOf(new PlainModel(story.events).transcript),
        )

        const next = new Story(upgraded.header, upgraded.events).restart()
        const { messages } = await opened(next.putBack(next.history.seqOfMessage(messageId), options))
        expect(textsOf(transcriptOf(messages))).toEqual(textsOf(before))
      },
      15,
    )
  })

  test('putting back gives the request that there would have been without the drop', async () => {
    await forEachPart(
      whole,
      (story, seq, options) => {
        const goOn = (told) => told.turn('one more', { reply: 'and so on', end: 'stopped-at-once' })
        const expected = requestOf(story.copy())
        expect(requestOf(story.copy().drop(seq, options).putBack(seq, options))).toEqual(expected)
        expect(wordsIn(requestOf(goOn(story.copy().drop(seq, options)).putBack(seq, options)))).toEqual(
          wordsIn(requestOf(goOn(story))),
        )
      },
      60,
    )
  })

  test('a write that is cut after any event harms nothing, claims nothing, and is finished by asking again', async () => {
    await forEachPart(
      whole,
      async (story, seq, options) => {
        for (const method of ['drop', 'putBack']) {
          const { events } = story.plan({ [method]: [{ seq, ...options }] }).value
          const done = story.copy()[method](seq, options)
          const [, ...changes] = events.flatMap(({ surfaceOp }, index) => (surfaceOp ? index : []))
          const record = events.findIndex(({ surfaceOp }) => surfaceOp)
          const [first, last] = [changes[0] ?? record, changes.at(-1) ?? record]
          for (let crash = 0; crash < events.length; crash++) {
            const torn = story.copy()[method](seq, { ...options, crash })
            expect(torn.history.fold.problems.filter(({ severity }) => severity === 'error')).toEqual([])
            recallLaws.keepsCallsWhole(torn)
            expect(marksOf(torn)).toEqual(marksOf(crash > (method === 'drop' ? last : first) ? done : story))

            // The page offers to bring back what a write has lost among its copies.
            const [notice] = torn.history.visibility.unfinished ? viewOf(torn.history).notices : []
            const expected = method === 'drop' ? story : done
            const undone = notice ? torn.copy().undo(notice.boundary) : expected
            expect(transcriptOf(undone.messages)).toEqual(transcriptOf(expected.messages))

            if (crash <= last) torn[method](seq, options)
            expect(transcriptOf(torn.messages)).toEqual(transcriptOf(done.messages))
            expect(torn.history.visibility.prompts).toEqual(done.history.visibility.prompts)
          }
          story = done
        }
      },
      6,
    )
  })

  test('the items of the context add up, and each can be dropped', async () => {
    await fc.assert(
      fc.property(whole, (script) => {
        const story = script.play()
        const { tokens, items, rest } = contextOf(story.history)
        const sizes = [...items.map((item) => item.tokens), ...Object.values(rest)]
        expect(sizes.reduce((a, b) => a + b)).toBe(tokens)
        for (const { messageId, attachment } of items)
          expect(story.plan({ drop: [{ messageId, attachment }] }).error).toBeUndefined()
      }),
      runs(20),
    )
  })
})

test('a repair finds nothing to do, and an erased word stays so when its message is put back', async () => {
  const secret = 'sk-madeup0123456789abcdefghij'
  const property = fc.asyncProperty(histories({ drops: true }), async (script) => {
    const story = script.play().turn(`use ${secret}`, { images: 1, tools: [{ output: `got ${secret}` }] })
    story.turn('thanks', { signed: true }).drop(`got ${secret}`).drop(`use ${secret}`, { attachment: 0 })
    const parts = [
      { seq: story.seqOf(`got ${secret}`) },
      { seq: story.seqOf(`use ${secret}`), attachment: 0 },
    ]
    const { home, store } = scratchHome()
    const file = store(story)
    expect(await repairLog(file)).toMatchObject({ ok: true, fixes: [] })

    const options = { home, write: true, dshStopped: true, discardQueued: true }
    expect(await eraseSecret(secret, 'all', { ...options, tempFolder: home })).toMatchObject({ ok: true })
    expect(await recallInLog(file, { putBack: parts }, options)).toMatchObject({ ok: true })

    const { ok, messages } = await replayLog(file)
    expect([ok, JSON.stringify(messages).includes(secret)]).toEqual([true, false])
    expect(JSON.stringify(messages)).toMatch(/"got \S/)
  })
  await fc.assert(property, runs(20))
})
