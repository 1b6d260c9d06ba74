import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { missedRecall } from '../../src/recall/index.ts'
import { histories } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import { assertAgreesWithModel } from './agreement.ts'
import { PlainModel } from './plain-model.ts'

const standing = (model) => model.messages.filter((seq) => model.stands(seq))

test('a fork at the end of any turn catches up, and then shows of its seed just what its parent shows', async () => {
  const catchesUp = fc.property(histories(), fc.nat(), (script, pick) => {
    const parent = script.play()
    const ends = parent.events.filter(({ type }) => type === 'turn/end')
    const seedLength = ends[pick % ends.length].seq + 1
    const child = parent.fork(seedLength - 1)
    const fork = { seedLength, createdAt: parent.events.at(-1).time }
    const request = missedRecall(child.history, fork, parent.events.slice(seedLength))
    const wanted = standing(new PlainModel(parent.events)).filter((seq) => seq < seedLength)

    expect(request === undefined).toBe(String(standing(new PlainModel(child.events))) === String(wanted))
    if (request) child.append(...child.plan(request).value.events)
    expect(standing(assertAgreesWithModel(child))).toEqual(wanted)
  })
  await fc.assert(catchesUp, runs(150))
})
