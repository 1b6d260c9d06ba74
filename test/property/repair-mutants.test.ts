/** Repairs logs that real DSH wrote, each with one or two seeded faults. */
import { expect, test } from 'vitest'
import { LogError } from '../../src/log/index.ts'
import { recordedLogs, rowsOf } from '../support/differential/logs.ts'
import { mutant } from '../support/differential/mutants.ts'
import { runs } from '../support/property.ts'
import { repaired } from '../support/repair.ts'

const { seed, numRuns } = runs(60)

/** What people and the model wrote, and what tools answered. */
const textsIn = (rows) =>
  rows
    .filter(
      (row) => row.surfaceOp === 'append' && /^(user|assistant)\/message$|^tool\/result$/.test(row.type),
    )
    .map(({ data }) => (data?.message ?? data)?.content)
    .flatMap(function texts(content) {
      const blocks = Array.isArray(content) ? content : []
      return blocks.flatMap((block) => (block?.type === 'text' ? [block.text] : texts(block?.content)))
    })
    .filter((text) => typeof text === 'string' && text !== '')

test.for([0, 3, 4])('v%i: DSH 0.2 opens what a repair says it will, and no text is lost', async (format) => {
  const logs = recordedLogs(format)
  const tally = { mended: 0, left: 0 }
  for (let index = 0; index < numRuns; index++) {
    const { name, text } = mutant(logs, seed, index)
    try {
      const { kinds, obstacle, events } = await repaired(Buffer.from(text))
      if (obstacle) tally.left++
      else if (kinds.length > 0) tally.mended++
      if (kinds.length > 0) expect(textsIn(events)).toEqual(expect.arrayContaining(textsIn(rowsOf(text))))
    } catch (cause) {
      // With no header there is no log to repair.
      if (cause instanceof LogError && cause.place.line === 1) tally.left++
      else throw new Error(`mutant ${index}: ${name}`, { cause })
    }
  }
  console.info(`v${format}: of ${numRuns} mutants, ${tally.mended} mended and ${tally.left} left`)
  expect(tally.mended).toBeGreaterThan(tally.left)
})
