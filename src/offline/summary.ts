import { statSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { members } from '../log/json.ts'
import { idOfFolder } from '../log/store/names.ts'
import type { Problem } from '../log/problem.ts'
import { type Skim, skimLog } from '../log/codec/skim.ts'
import { visibility } from '../recall/visibility.ts'
import type { LocatedLog } from './locate.ts'
import { whyUnreadable } from './verdict.ts'

/** A session at a glance. What its log does not say is null. */
export interface SessionSummary {
  readonly id: string
  readonly file: string
  /** As DSH shows it. */
  readonly title: string | null
  /** The folder that the session works in. */
  readonly cwd: string | null
  readonly format: number | null
  readonly bytes: number
  /** Epoch milliseconds; `updatedAt` is the file's. */
  readonly createdAt: number | null
  readonly updatedAt: number
  /** The session that it was forked from, or whose subagent it is. */
  readonly parentSession: string | null
  readonly isSubagent: boolean
  /** How many recalls are in force, those of other plugins included. */
  readonly recalls: number | null
  /** Only if health was asked for, or the log has no readable header: whether DSH opens it, and what is wrong. */
  readonly ok?: boolean
  readonly problems?: readonly Problem[]
}

export async function summarise({ file, bytes }: LocatedLog): Promise<SessionSummary> {
  let skim: Skim | undefined
  let health = {}
  try {
    skim = await skimLog(file, bytes)
  } catch (error) {
    health = { ok: false, problems: [whyUnreadable(error)] }
  }
  const { title } = members(skim?.title?.data)
  return {
    id: idOfFolder(basename(dirname(file))),
    file,
    title: typeof title === 'string' ? title : null,
    cwd: skim?.header.cwd ?? null,
    format: skim?.header.version ?? null,
    bytes,
    createdAt: skim?.header.createdAt ?? null,
    updatedAt: Math.floor(statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0),
    parentSession: skim?.header.parentSession ?? null,
    isSubagent: skim?.header.origin === 'subagent',
    recalls: skim
      ? visibility(skim.replacements).tombstones.filter(({ kind }) => kind === 'recall').length
      : null,
    ...health,
  }
}
