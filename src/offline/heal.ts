/** A repair in memory, from the bytes of a log to bytes that have passed the whole load path. */
import { encodeLog } from '../log/codec/encode.ts'
import { overLimit } from '../log/limits.ts'
import { LIMIT, LogError, type Problem, describeProblem, toProblem } from '../log/problem.ts'
import { openSource } from '../log/codec/read.ts'
import type { Fix } from '../repair/harm.ts'
import { planRepair } from '../repair/plan.ts'
import { type Diagnosis, diagnose } from './diagnose.ts'
import { type LocatedLog, bindingName, openLog } from './locate.ts'
import { type RepairLimits, readRows } from './repair-read.ts'
import type { Finding } from './verdict.ts'

/** The log as a repair would leave it. */
export interface Healing extends Diagnosis {
  readonly bytes: Buffer
  /** Empty if `bytes` are those of the file. */
  readonly fixes: readonly Fix[]
  /** Why the log is left as it is, although something is wrong with it. */
  readonly obstacle?: string
}

/** Throws a `LogError` only if the file has no header that we can read or is past a limit. */
export async function healLog(log: LocatedLog, limits: RepairLimits): Promise<Healing> {
  const stored = await readWhole(log, limits)
  const leave = async (obstacle: string): Promise<Healing> => {
    const diagnosis = await diagnose(log, stored)
    return { ...diagnosis, bytes: stored, fixes: [], ...(diagnosis.problems.length > 0 && { obstacle }) }
  }

  try {
    const rows = await readRows(stored, limits)
    const plan = planRepair(rows)
    const encoding = bindingName(log)?.encoding ?? rows.encoding
    const recoding: Fix = { kind: 'framing', message: `store the log as ${encoding}, as its name says` }
    const fixes = [...rows.fixes, ...(encoding === rows.encoding ? [] : [recoding]), ...plan.fixes]
    const bytes = fixes.length > 0 ? encodeLog(plan.header, plan.events, encoding) : stored
    const diagnosis = await diagnose(log, bytes)
    if (diagnosis.ok) return { ...diagnosis, bytes, fixes }
    // The line would be one of a file that is never written.
    return await leave(noRemedy({ ...(diagnosis.problems[0] as Problem), line: undefined }))
  } catch (error) {
    const problem = toProblem(error)
    if (problem.rule === LIMIT) throw error
    return leave(noRemedy(problem))
  }
}

function noRemedy(problem: Problem): string {
  return `there is no remedy for ${describeProblem(problem)}`
}

async function readWhole(log: LocatedLog, limits: RepairLimits): Promise<Buffer> {
  const parts: Uint8Array[] = []
  let byteCount = 0
  for await (const part of openSource(await openLog(log))) {
    if ((byteCount += part.length) > limits.bytes) overLimit('for a repair, the log', limits.bytes, 'bytes')
    parts.push(part)
  }
  return Buffer.concat(parts)
}

/** Small enough that trying a repair keeps `verify` quick and its memory low. */
const TRIAL_LIMITS: RepairLimits = { bytes: 32 * 2 ** 20, events: 250_000 }

/** Says of each problem whether a repair heals it, by trying one in memory. */
export async function tryRepair(
  log: LocatedLog,
  { problems, eventCount }: Diagnosis,
): Promise<readonly Finding[]> {
  const canReadAgain = log.isFile || log.zip !== undefined
  if (eventCount > TRIAL_LIMITS.events || !canReadAgain) return problems
  try {
    const healed = await healLog(log, TRIAL_LIMITS)
    const left = new Set(healed.problems.map(({ rule }) => rule))
    return problems.map((problem) => ({
      ...problem,
      repairable: healed.fixes.length > 0 && !left.has(problem.rule),
    }))
  } catch (error) {
    if (error instanceof LogError) return problems
    throw error
  }
}
