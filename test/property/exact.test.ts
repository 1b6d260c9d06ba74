/** The law of the tombstone, with DSH 0.2's own loader, upgrade and projections as the judge. */
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { attemptsOf } from '../../src/conversation/attempts.ts'
import { Script, Story, histories } from '../../src/testing/index.ts'
import { opened } from '../support/dsh/judge.ts'
import { runs } from '../support/property.ts'
import { carryOut, grantableRequests } from './agreement.ts'
import { PlainModel } from './plain-model.ts'
import { isFiller, isFilesLine, sent, textsOf, transcriptOf } from './transcript.ts'

/** Without what stays in force by design, and with every tombstone in a turn of its own. */
const plain = ({ version, moves }) =>
  new Script(
    version,
    moves
      .filter(({ kind }) => kind !== 'offload')
      .map((move) => (move.kind === 'turn' ? { ...move, options: { ...move.options, prune: false } } : move))
      .map((move) => ({ ...move, betweenTurns: false })),
  )

const forEachRequest = (scripts, law, numRuns) =>
  fc.assert(
    fc.asyncProperty(scripts, fc.nat(), async (script, pick) => {
      const story = script.play()
      const requests = grantableRequests(story)
      fc.pre(requests.length > 0)
      await law(story, requests[pick % requests.length])
    }),
    runs(numRuns),
  )

test('on v4 the messages are, byte for byte, those that DSH derived just before the target', async () => {
  const bytesOf = (messages) =>
    messages
      .filter(({ role }) => role !== 'system' && role !== 'developer')
      .map((message) => JSON.stringify(sent(message)))
  await forEachRequest(
    histories({ versions: [4] }).map(plain),
    async (story, request) => {
      const { boundary } = story.plan(request).value
      // A fork's header promises a mark that the events before the target may lack.
      const header = {
        ...story.header,
        isSeeded: story.events.slice(0, boundary).some(({ data }) => data.inherited),
      }
      const then = await opened({ header, events: story.events.slice(0, boundary) })
      const { messages } = await opened(carryOut(story, request))
      const endsInLine = (list) =>
        isFilesLine(list.findLast(({ role }) => role !== 'system' && role !== 'developer') ?? list[0])
      const added = endsInLine(messages) && !endsInLine(then.messages)
      expect(bytesOf(added ? messages.slice(0, -1) : messages)).toEqual(bytesOf(then.messages))
      expect(messages.filter(isFiller)).toEqual([])
    },
    120,
  )
})

describe.for([4, 3, 0] as const)('a log of v%i', (version) => {
  test('opens in DSH 0.2 with the history of the plain model, and can be recalled into afterwards', async () => {
    await forEachRequest(
      histories({ versions: [version] }),
      async (story, request) => {
        const model = new PlainModel(carryOut(story, request).events)
        const upgraded = await opened(story)
        expect(textsOf(transcriptOf(upgraded.messages))).toEqual(textsOf(model.transcript))

        const next = new Story(upgraded.header, upgraded.events).restart()
        const attempts = ({ history }) =>
          [...attemptsOf(history.visibility).values()].map(({ id, turns, current }) => [id, turns, current])
        expect(attempts(next)).toEqual(attempts(story))
        const setAside = [...model.attempts].find(([seq]) => !model.stands(seq))
        fc.pre(setAside !== undefined)
        const [seq, { left }] = setAside
        const { messages } = await opened(
          carryOut(next, { switch: true, messageId: story.events[seq].data.id }),
        )
        expect(textsOf(transcriptOf(messages))).toEqual(textsOf(model.transcriptOf(left)))
      },
      40,
    )
  })
})
