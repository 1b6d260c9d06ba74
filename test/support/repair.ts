import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'vitest'
import { encodeLog } from '../../src/log/index.ts'
import { repairLog, restoreLog, verifyLog } from '../../src/offline/index.ts'
import { opens } from '../../src/offline/verify/verdict.ts'
import type { WholeLog } from '../../src/repair/harm.ts'
import { judge } from './dsh/judge.ts'
import { readEvents } from './harms.ts'

const WRITE = { write: true, dshStopped: true }

const rulesOf = ({ problems }) => [...new Set(problems.map(({ rule }) => rule))]

/**
 * Repairs a log in place, and holds the repair to its laws: `verify` foretold it, a dry run writes nothing, DSH 0.2
 * agrees with its verdict, a second run changes nothing, and a restore gives back the old bytes. With `mayBeStricter`,
 * DSH may open a log that we refuse, as in the known differences of docs/load-rules.md.
 */
export async function repaired(harmed: WholeLog | Buffer, { mayBeStricter = false } = {}) {
  const stored = Buffer.isBuffer(harmed) ? harmed : encodeLog(harmed.header, harmed.events, 'zstd')
  const folder = await mkdtemp(join(tmpdir(), 'dsh-recall-'))
  const file = join(folder, 'log')
  const holds = async (bytes) => (await readFile(file)).equals(bytes)
  try {
    await writeFile(file, stored)
    const before = await verifyLog(file)
    const plan = await repairLog(file)
    expect(await holds(stored)).toBe(true)

    const { backup, written, ...result } = await repairLog(file, WRITE)
    expect(result).toEqual(plan)
    expect(written).toBe(plan.fixes.length > 0 ? file : undefined)

    const bytes = await readFile(file)
    const after = await verifyLog(file)
    expect([after.ok, after.upgrades]).toEqual([result.ok, result.upgrades])
    const left = rulesOf(result)
    expect(rulesOf(after)).toEqual(expect.arrayContaining(left))
    for (const { rule, repairable } of before.problems)
      expect(repairable, rule).toBe(backup !== undefined && !left.includes(rule))
    const dsh = await judge(bytes)
    if (opens(result) || !mayBeStricter) expect(dsh.ok, dsh.error ?? result.obstacle).toBe(opens(result))

    expect((await repairLog(file, WRITE)).fixes).toEqual([])
    expect(await holds(bytes)).toBe(true)
    expect(await restoreLog(file, WRITE)).toMatchObject(
      backup ? { value: { backup } } : { error: { code: 'no-backup' } },
    )
    expect(await holds(stored)).toBe(true)

    const kinds = result.fixes.map(({ kind }) => kind)
    return { ...result, ...(await readEvents(bytes)), bytes, dsh, kinds, found: rulesOf(before), left }
  } finally {
    await rm(folder, { recursive: true })
  }
}
