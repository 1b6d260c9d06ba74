import type { SessionHeader } from '../../log/events.ts'
import type { Problem } from '../../log/problem.ts'
import { skimLog } from '../../log/codec/skim.ts'
import { visibility } from '../../recall/tree/visibility.ts'
import { type LocatedLog, sessionIdOf } from '../home/locate.ts'
import { updatedAtOf } from '../home/updated.ts'
import { scanConversation } from './conversation.ts'
import { whyUnreadable } from '../verify/verdict.ts'

/** A session at a glance. What its log does not say is null. */
export interface SessionSummary {
  readonly id: string
  readonly file: string
  /** As DSH shows it, unless that quotes a message that was taken out. */
  readonly title: string | null
  /** The folder that the session works in. */
  readonly cwd: string | null
  readonly format: number | null
  readonly bytes: number
  /** Epoch milliseconds; `updatedAt` is the time of the last event. */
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

interface Gist {
  readonly header: SessionHeader
  readonly title: string | null
  readonly recalls: number
  readonly updatedAt?: number
}

export async function summarise(log: LocatedLog): Promise<SessionSummary> {
  const { file, bytes } = log
  let gist: Gist | undefined
  let health = {}
  try {
    gist = (await skimGist(file, bytes)) ?? (await readGist(log))
  } catch (error) {
    health = { ok: false, problems: [whyUnreadable(error)] }
  }
  return {
    id: sessionIdOf(log),
    file,
    title: gist?.title ?? null,
    cwd: gist?.header.cwd ?? null,
    format: gist?.header.version ?? null,
    bytes,
    createdAt: gist?.header.createdAt ?? null,
    updatedAt: gist?.updatedAt ?? (await updatedAtOf(log)),
    parentSession: gist?.header.parentSession ?? null,
    isSubagent: gist?.header.origin === 'subagent',
    recalls: gist?.recalls ?? null,
    ...health,
  }
}

/** Undefined unless the log is plainly sound and only DSH has changed its history, so that it has no recall. */
async function skimGist(file: string, bytes: number): Promise<Gist | undefined> {
  const skim = await skimLog(file, bytes)
  if (!skim) return undefined
  const replacements = visibility(skim.events).allReplacements
  if (!replacements.every(({ kind }) => kind === 'summary' || kind === 'rewrite')) return undefined
  const title = skim.events.findLast((event) => event.type === 'session/title')?.data.title ?? null
  return { header: skim.header, title, recalls: 0, updatedAt: skim.lastTime }
}

async function readGist(log: LocatedLog): Promise<Gist> {
  const { conversation } = await scanConversation(log, { keep: () => undefined })
  const { header, title, visibility } = conversation
  return { header, title, recalls: visibility.tombstones.filter(({ kind }) => kind === 'recall').length }
}
