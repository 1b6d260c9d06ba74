import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { missedRecalls } from '../../src/recall/index.ts'
import { Script, histories } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import { assertAgreesWithModel } from './agreement.ts'
import { PlainModel } from './plain-model.ts'

const takingBack = fc.record({ kind: fc.constantFrom('recall', 'undo', 'recall-reply'), pick: fc.nat(3) })

test("a fork seeded up to the last turn's end catches up with any row of recalls and undos after it", async () => {
  const lastMoves = fc.array(takingBack, { minLength: 1, maxLength: 5 })
  const catchesUp = fc.property(
    fc
      .tuple(histories(), lastMoves)
      .map(([{ version, moves }, more]) => new Script(version, [...moves, ...more])),
    (script) => {
      const parent = script.play()
      const seedLength = parent.events.findLastIndex(({ type }) => type === 'turn/end') + 1
      const child = parent.fork(seedLength - 1)
      const fork = { seedLength, createdAt: parent.events.at(-1).time }
      for (const { undo, boundary } of missedRecalls(fork, parent.events.slice(seedLength))) {
        if (undo) child.undo(boundary)
        else child.recall(boundary)
      }
      const standing = (model) => model.messages.filter((seq) => model.stands(seq))
      expect(standing(assertAgreesWithModel(child))).toEqual(standing(new PlainModel(parent.events)))
    },
  )
  await fc.assert(catchesUp, runs(150))
})
