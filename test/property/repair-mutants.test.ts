/** Repairs logs that real DSH wrote, each with one or two seeded faults. */
import { expect, test } from 'vitest'
import { LogError } from '../../src/log/index.ts'
import { recordedLogs, rowsOf } from '../support/differential/logs.ts'
import { mutant } from '../support/differential/mutants.ts'
import { inUsualRun, runs } from '../support/property.ts'
import { repaired } from '../support/repair.ts'

const { seed, numRuns } = runs(40)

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

/** A later DSH writes forks that name no parent. We accept them, and the DSH that judges here may not. */
const isLaterFork = (header) => header?.version === 4 && header.isSeeded && !('parentSession' in header)

test.for([0, 3, 4])('v%i: DSH 0.2 opens what a repair says it will, and no text is lost', async (format) => {
  const logs = recordedLogs(format)
  let mended = 0
  for (let index = 0; index < numRuns; index++) {
    const { name, text } = mutant(logs, seed, index)
    if (isLaterFork(rowsOf(text)[0])) continue
    try {
      // differential.test.ts limits how often we refuse what DSH opens.
      const { kinds, events } = await repaired(Buffer.from(text), { mayBeStricter: true })
      if (kinds.length > 0) mended++
      const kept = textsIn(kinds.length > 0 ? events : rowsOf(text))
      expect(kept).toEqual(expect.arrayContaining(textsIn(rowsOf(text))))
    } catch (cause) {
      // With no header there is no log to repair.
      if (cause instanceof LogError && cause.place.line === 1) continue
      throw new Error(`mutant ${index}: ${name}`, { cause })
    }
  }
  // The rest have lost a row or its envelope, or were never harmed.
  inUsualRun(() => expect(mended).toBeGreaterThan(numRuns / 5))
})

test('a repair that stops at a damaged row does not take the turns before it for the last ones', async () => {
  const { name, text } = mutant(recordedLogs(4), 8, 33)
  expect(name).toContain('turn/start: replace time')
  expect((await repaired(Buffer.from(text))).left).toEqual(['D3'])
})
