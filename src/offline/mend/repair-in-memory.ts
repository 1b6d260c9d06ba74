/** A repair in memory, from the bytes of a log to bytes that have passed the whole load path. */
import { encodeLog } from '../../log/codec/encode.ts'
import { type WholeLimits, openSource, readEveryRow } from '../../log/codec/read.ts'
import { overLimit } from '../../log/limits.ts'
import { LogError, type Problem, describeProblem, toProblem } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Fix, ForeignTypes } from '../../repair/harm.ts'
import { planRepair } from '../../repair/plan.ts'
import { type ContentVerdict, verifyContent } from '../verify/verify-content.ts'
import { type LocatedLog, bindingName, openLog } from '../home/locate.ts'
import { forgottenSubagents, parentEvents, surroundingsOf } from '../home/surroundings.ts'
import { type Verdict, isRefusal, opens } from '../verify/verdict.ts'
import { rebuildHeader } from './rebuild-header.ts'

/** The log as a repair would leave it. */
export interface RepairedLog extends ContentVerdict {
  readonly bytes: Buffer
  /** Empty if `bytes` are those of the file. */
  readonly fixes: readonly Fix[]
  /** Why DSH 0.2 refuses the log even so. */
  readonly obstacle?: string
}

/** Writing the rows out again fixes each of these. */
const BYTE_FIXES = {
  bom: 'drop the byte order mark',
  'blank-lines': 'drop blank lines',
  zeros: 'drop zero bytes that a crash left',
  'torn-tail': 'end the file after its last whole row',
  framing: 'put the rows in zstd frames as DSH does',
  header: "write the lost header again, from the log's place in its home",
}

/** Throws a `LogError` only if the file is no log that we can read or is past a limit. */
export async function repairInMemory(
  log: LocatedLog,
  limits: WholeLimits,
  told: ForeignTypes = {},
): Promise<RepairedLog> {
  const stored = await readWhole(log, limits)
  let repaired: RepairedLog | undefined
  let problem: Problem | undefined
  try {
    repaired = await applyFixes(log, stored, limits, told)
    if (opens(repaired)) return repaired
    // The line would be one of a file that is never written.
    problem = {
      ...(repaired.problems.find(isRefusal) as Problem),
      line: undefined,
    }
  } catch (error) {
    problem = toProblem(error)
    if (problem.rule === Rule.limit) throw error
  }
  const obstacle = `there is no remedy for ${describeProblem(problem)}`
  const before = await verifyContent(log, stored)
  // What helps the older DSH that wrote the log is worth doing, although the upgrade stays out of reach.
  const helps = repaired?.ok && !opens(before) && harmCount(repaired) < harmCount(before)
  if (repaired && helps) return { ...repaired, obstacle }
  return { ...before, bytes: stored, fixes: [], ...(before.problems.length > 0 && { obstacle }) }
}

function harmCount({ problems }: ContentVerdict): number {
  return problems.filter(({ stage }) => !stage).length
}

async function applyFixes(
  log: LocatedLog,
  stored: Buffer,
  limits: WholeLimits,
  { foreignTypes, dshRefused }: ForeignTypes,
): Promise<RepairedLog> {
  const rows = await readEveryRow(stored, limits)
  const subagents = await forgottenSubagents(log, rows.events)
  const header = rows.byteFixes.some(({ kind }) => kind === 'header')
    ? await rebuildHeader(log, rows)
    : rows.header
  const whole = { header, events: rows.events }
  const parent = await parentEvents(log, whole, limits)
  const plan = planRepair(whole, { ...surroundingsOf(log), subagents, parent, foreignTypes, dshRefused })
  const encoding = bindingName(log)?.encoding ?? rows.encoding
  const fixes = [
    ...rows.byteFixes.map((byteFix) => ({ ...byteFix, message: BYTE_FIXES[byteFix.kind] })),
    ...(encoding === rows.encoding
      ? []
      : [{ kind: 'framing', message: `store the log as ${encoding}, as its name says` }]),
    ...plan.fixes,
  ]
  const bytes = fixes.length > 0 ? encodeLog(plan.header, plan.events, encoding) : stored
  return { ...(await verifyContent(log, bytes)), bytes, fixes }
}

async function readWhole(log: LocatedLog, limits: WholeLimits): Promise<Buffer> {
  const parts: Uint8Array[] = []
  let byteCount = 0
  for await (const part of openSource(await openLog(log))) {
    if ((byteCount += part.length) > limits.bytes) overLimit('for a repair, the log', limits.bytes, 'bytes')
    parts.push(part)
  }
  return Buffer.concat(parts)
}

/** Small enough that trying a repair keeps `verify` quick and its memory low. */
export const TRIAL_LIMITS: WholeLimits = { bytes: 32 * 2 ** 20, events: 250_000 }

/** Says whether a repair fixes the log and each of its problems, by trying one in memory. */
export async function tryRepair(
  log: LocatedLog,
  { problems, eventCount }: ContentVerdict,
): Promise<Pick<Verdict, 'problems' | 'repairable'>> {
  if (eventCount > TRIAL_LIMITS.events) return { problems }
  try {
    const repaired = await repairInMemory(log, TRIAL_LIMITS)
    const changes = repaired.fixes.length > 0
    const left = new Set(repaired.problems.map(({ rule }) => rule))
    return {
      problems: problems.map((problem) => ({ ...problem, repairable: changes && !left.has(problem.rule) })),
      repairable: changes && opens(repaired),
    }
  } catch (error) {
    if (error instanceof LogError) return { problems }
    throw error
  }
}
