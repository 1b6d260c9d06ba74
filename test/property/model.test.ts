import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { describe, test } from 'vitest'
import { histories } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import { assertAgreesWithModel, assertRows, everyRequest } from './agreement.ts'
import { PlainModel } from './plain-model.ts'

describe.for([
  { version: 4, otherPlugins: false },
  { version: 0, otherPlugins: false },
  { version: 4, otherPlugins: true },
  { version: 0, otherPlugins: true },
] as const)('on v$version, with other plugins: $otherPlugins', ({ version, otherPlugins }) => {
  const scripts = histories({ versions: [version], otherPlugins, maxMoves: 20 })

  test('after each move the log loads, and the history and the rows are those of the plain model', async () => {
    await fc.assert(
      fc.property(scripts, (script) => void script.play(assertAgreesWithModel)),
      runs(60),
    )
  })

  test('any loaded tail of the log shows the same rows', async () => {
    const agrees = fc.property(scripts, (script) => {
      const { events } = script.play()
      const model = new PlainModel(events)
      for (const { seq, surfaceOp } of events) if (surfaceOp) assertRows(events, model, seq)
    })
    await fc.assert(agrees, runs(100))
  })

  test('whatever is visible can be taken back, and nothing else', async () => {
    const agrees = fc.property(scripts, (script) => {
      const story = script.play()
      const { header, events } = story
      const model = new PlainModel(events)
      for (const request of everyRequest(events, model)) {
        const plan = story.plan(request)
        const refusal = request.undo ? 'nothing-to-undo' : 'already-recalled'
        const expected = model.stands(request.boundary) ? undefined : refusal
        assert.equal(plan.error?.details?.reason ?? plan.error?.code, expected, JSON.stringify(request))
        if (!plan.ok) continue
        const after = [...events, ...plan.value.events]
        assert.equal(after[plan.value.seq].sourceEventSeqs[0], request.boundary)
        assertAgreesWithModel({ header, events: after })
      }
    })
    await fc.assert(agrees, runs(40))
  })
})
