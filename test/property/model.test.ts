import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { describe, test } from 'vitest'
import { attemptsOf } from '../../src/conversation/attempts.ts'
import { histories } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import { assertAgreesWithModel } from './agreement.ts'
import { PlainModel } from './plain-model.ts'

describe.for(
  [4, 3, 0].flatMap((version) => [false, true].map((otherPlugins) => ({ version, otherPlugins }))),
)('on v$version, with other plugins: $otherPlugins', ({ version, otherPlugins }) => {
  const scripts = histories({ versions: [version], otherPlugins, maxMoves: 20 })
  const assertHolds = (law, numRuns) => fc.assert(fc.property(scripts, law), runs(numRuns))
  const after = ({ header, events }, plan) => ({ header, events: [...events, ...plan.value.events] })

  test('after each move the log loads, and the history and the rows are those of the plain model', async () => {
    await assertHolds((script) => void script.play(assertAgreesWithModel), 40)
  })

  test('whatever is visible can be recalled, and nothing else', async () => {
    await assertHolds((script) => {
      const story = script.play()
      const model = new PlainModel(story.events)
      const retried = story.history.visibility.unfinished?.target
      for (const boundary of model.messages) {
        const plan = story.plan({ boundary })
        const expected = model.stands(boundary) || boundary === retried ? undefined : 'already-recalled'
        assert.equal(plan.error?.details?.reason ?? plan.error?.code, expected, `seq ${boundary}`)
        if (plan.ok) assert.ok(!assertAgreesWithModel(after(story, plan)).stands(boundary))
      }
    }, 10)
  })

  test('no attempt is ever lost: each is listed where it was sent, and comes back as it was left', async () => {
    await assertHolds((script) => {
      const story = script.play()
      const model = new PlainModel(story.events)
      const kept = [...model.attempts].filter(([seq]) => !model.isDeleted(seq))
      const { visibility } = story.history
      for (const [seq, { parent, left }] of kept) {
        const listed = attemptsOf(visibility).get(seq).siblings
        const siblings = kept.filter(([, other]) => other.parent === parent).map(([other]) => other)
        assert.deepEqual(
          listed.map((attempt) => attempt.seq),
          siblings,
        )
        const { id, turns, current } = listed[siblings.indexOf(seq)]
        const prompts = model.promptsOf(left)
        const held = prompts.filter((other) => other >= seq && !model.isDeleted(other))
        assert.deepEqual([turns, current], [held.length, model.stands(seq)])
        if (current) continue
        const switched = assertAgreesWithModel(after(story, story.plan({ switch: true, messageId: id })))
        assert.deepEqual([switched.transcript, switched.prompts], [model.transcriptOf(left), prompts])
      }
    }, 20)
  })
})
