/**
 * The script of the thread in which the plugin runs the command's own code on stored logs. Each export is a job: it
 * takes plain data and gives plain data.
 */
import { isSpoken } from '../../../conversation/conversation.ts'
import { type Part, type Said, describePart, gistOf } from '../../../conversation/parts.ts'
import type { Block } from '../../../log/events.ts'
import { LogError, describeProblem } from '../../../log/problem.ts'
import { troubleOf } from '../../../log/rules/troubles.ts'
import { filesIn } from '../../../log/store/home.ts'
import { WriteError, type WriteErrorCode } from '../../../log/store/write-error.ts'
import { exportLog } from '../../../offline/export/export.ts'
import {
  type HomeOptions,
  type LocatedLog,
  locateSession,
  locateHome,
  sessionIdOf,
} from '../../../offline/home/locate.ts'
import { childrenFirst } from '../../../offline/mend/repair-all.ts'
import { repairLog } from '../../../offline/mend/repair.ts'
import { restoreLog } from '../../../offline/mend/restore.ts'
import { scanConversation } from '../../../offline/read/conversation.ts'
import { Masker } from '../../../offline/secrets/masker.ts'
import { summarise } from '../../../offline/read/summary.ts'
import { isOfPlace, isSystemError, opens, whyUnreadable } from '../../../offline/verify/verdict.ts'
import { RootProblems, verifyRest } from '../../../offline/verify/verify-all.ts'
import { verifyFile } from '../../../offline/verify/verify.ts'
import type { ReadMessage, ReadResult, Reply } from '../../protocol.ts'
import type { Checkup, RepairRefusal, StoredSessions } from '../../rescue-protocol.ts'
import { NO_SESSION, fail, refuseRepair, succeed } from '../http/replies.ts'

export interface SessionJob extends HomeOptions {
  readonly sessionId: string
  /** DSH itself has been asked to open the session, and has refused. */
  readonly dshRefused?: boolean
}

/** The page shows this many of the newest messages. The download has them all. */
const MOST_MESSAGES = 300

const REFUSALS = new Map<WriteErrorCode, RepairRefusal>([
  ['writer-held', 'session-open'],
  ['file-changed', 'session-open'],
  ['dsh-may-be-running', 'no-lock'],
])

export async function list(where: HomeOptions): Promise<Reply<StoredSessions>> {
  const { logs: stored, listing } = locateHome(where)
  const logs = await childrenFirst(stored)
  const rootProblems = new RootProblems(listing)
  const problems = [
    ...logs.flatMap((log) => rootProblems.of(log)),
    ...verifyRest(listing).flatMap((verdict) => verdict.problems),
  ]
  return succeed({
    sessionIds: logs.map(sessionIdOf),
    problems: [...new Set(problems.map(({ message }) => message))],
  })
}

export const check = onLog(async (log, job): Promise<Reply<Checkup>> => {
  const verdict = await verifyFile(log)
  const { problems } = verdict
  const mayHelp =
    problems.length > 0 && !problems.some(isOfPlace) && (verdict.repairable !== false || !!job.dshRefused)
  const plan = mayHelp ? await repairLog(log, job).catch(ifUnreadable) : undefined
  const fixes = Map.groupBy(plan && opens(plan) ? plan.fixes : [], ({ kind }) => kind)
  const hasBackup = log.session !== undefined && filesIn(log.session.folder).backups.length > 0
  const { title, updatedAt } = await summarise(log)
  return succeed({
    sessionId: job.sessionId,
    title,
    updatedAt,
    opens: opens(verdict),
    troubles: [...new Set(problems.map(troubleOf))],
    problems: [...Map.groupBy(problems, ({ rule }) => rule).values()].flatMap(([first]) =>
      first ? describeProblem(first) : [],
    ),
    fixes: [...fixes].map(([kind, { length }]) => ({ kind, count: length })),
    canRestore:
      hasBackup && (await restoreLog(log, { ...job, repairsOnly: true }).catch(ifUnreadable))?.ok === true,
  })
})

export const repair = onLog(async (log, job): Promise<Reply<unknown>> => {
  const { backup, obstacle } = await repairLog(log, { ...job, write: true, isLockingDsh: true })
  return backup ? succeed({}) : refuseRepair('nothing-to-repair', obstacle ?? 'The log needs no repair.')
})

export const restore = onLog(async (log, job): Promise<Reply<unknown>> => {
  const result = await restoreLog(log, { ...job, repairsOnly: true, write: true, isLockingDsh: true })
  return result.ok ? succeed({}) : refuseRepair('cannot-restore', result.error.message)
})

export const read = onLog(async (log): Promise<Reply<ReadMessage[]>> => {
  const { entries } = (await scanConversation(log, {})).conversation
  const messages: (ReadMessage & { results: ReadResult[] })[] = []
  for (const { id, time, role, said } of entries.filter(isSpoken)) {
    if (!said) continue
    if (role === 'user' || role === 'assistant')
      messages.push({ id, time, role, content: said.parts.map(blockOf), results: [] })
    else if (role === 'tool') messages.at(-1)?.results.push(resultOf(said))
  }
  return succeed(new Masker().value(messages.slice(-MOST_MESSAGES)))
})

export const download = onLog(async (log): Promise<Reply<Blob>> => {
  return succeed(new Blob([...(await exportLog(log, { format: 'html' })).text]))
})

function resultOf(said: Said): ReadResult {
  return { callId: said.from ?? '', text: gistOf(said), isError: said.isError === true }
}

function blockOf(part: Part): Block {
  if (part.type === 'reasoning') return { type: part.type, text: part.text }
  if (part.type !== 'tool-call') return { type: 'text', text: describePart(part) }
  return { type: part.type, id: part.id, name: part.name, arguments: part.arguments }
}

/** The log's verdict says why it cannot be read. */
function ifUnreadable(error: unknown): undefined {
  whyUnreadable(error)
  return undefined
}

/** An error loses its class on the way out of a thread, so those that can be expected become replies here. */
function onLog<Value>(
  act: (log: LocatedLog, job: SessionJob) => Promise<Reply<Value>>,
): (job: SessionJob) => Promise<Reply<Value>> {
  return async (job) => {
    try {
      const log = locateSession(job.sessionId, job)
      return log ? await act(log, job) : NO_SESSION
    } catch (error) {
      if (error instanceof WriteError)
        return refuseRepair(REFUSALS.get(error.code) ?? 'write-failed', error.message)
      if (error instanceof LogError || isSystemError(error)) return fail('log-unreadable', error.message)
      throw error
    }
  }
}
