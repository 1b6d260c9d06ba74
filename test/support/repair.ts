import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'vitest'
import { encodeLog } from '../../src/log/index.ts'
import { repairLog, verifyLog } from '../../src/offline/index.ts'
import type { WholeLog } from '../../src/recall/index.ts'
import { readEvents } from './harms.ts'

const rulesOf = ({ problems }) => [...new Set(problems.map(({ rule }) => rule))]

/**
 * Repairs a log in place, and holds the repair to its laws: `verify` foretold it, a dry run writes nothing, the backup
 * is exact, what cannot be healed is untouched, and a second run changes nothing.
 */
export async function repaired(harmed: WholeLog | Buffer) {
  const stored = Buffer.isBuffer(harmed) ? harmed : encodeLog(harmed.header, harmed.events, 'zstd')
  const folder = await mkdtemp(join(tmpdir(), 'dsh-recall-'))
  const file = join(folder, 'log')
  try {
    await writeFile(file, stored)
    const before = await verifyLog(file)
    const plan = await repairLog(file)
    expect((await readFile(file)).equals(stored)).toBe(true)

    const { backup, written, ...result } = await repairLog(file, { write: true, dshStopped: true })
    expect(result).toEqual(plan)
    expect(written).toBe(plan.fixes.length > 0 ? file : undefined)
    expect((await readFile(backup ?? file)).equals(stored)).toBe(true)

    const bytes = await readFile(file)
    const after = await verifyLog(file)
    expect([after.ok, rulesOf(after)]).toEqual([result.ok, rulesOf(result)])
    for (const { rule, repairable } of before.problems)
      expect(repairable).toBe(!rulesOf(after).includes(rule))
    expect((await repairLog(file, { write: true, dshStopped: true })).fixes).toEqual([])
    expect((await readFile(file)).equals(bytes)).toBe(true)

    const kinds = result.fixes.map(({ kind }) => kind)
    return {
      ...result,
      ...(await readEvents(bytes)),
      bytes,
      kinds,
      found: rulesOf(before),
      left: rulesOf(after),
    }
  } finally {
    await rm(folder, { recursive: true })
  }
}
