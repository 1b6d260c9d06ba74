import { expect } from 'vitest'
import { stamp } from '../../../src/log/events.ts'
import { checkLog } from '../../../src/surface-fold/index.ts'
import { judge } from '../dsh/judge.ts'
import { textOf } from './logs.ts'

/** The rules that a log of these events breaks. DSH 0.2 has to confirm the verdict. */
export async function rulesBrokenBy(version, drafts, keys = {}) {
  const seeded = version >= 2 && { isSeeded: false }
  const header = { type: 'session', version, id: 's', createdAt: 1, delegationDepth: 0, ...seeded, ...keys }
  const text = textOf([header, ...stamp(drafts, 0, 1)])
  const { ok, upgrades = ok, problems } = await checkLog(Buffer.from(text), { upgrade: true })
  expect(await judge(text)).toMatchObject({ ok: upgrades })
  return problems.map(({ rule }) => rule)
}
