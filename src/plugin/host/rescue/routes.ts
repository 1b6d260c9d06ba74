/** The routes for sessions that DSH refuses or that keep failing. This file is loaded when one is first asked for. */
import { Readable } from 'node:stream'
import type { History } from '../../../recall/tree/history.ts'
import { diagnose, neededImages } from '../../../repair/stuck/diagnose.ts'
import { errorOf, latestFailure } from '../../../repair/stuck/failure.ts'
import type { ReadMessage, Reply } from '../../protocol.ts'
import type { Checkup, Rewritten, StoredSessions, TurnDiagnosis } from '../../rescue-protocol.ts'
import { spare } from '../dsh/seam.ts'
import { dsh } from '../dsh/seams.ts'
import type { Context } from '../dsh/types.ts'
import { readHistory } from '../histories.ts'
import { refuseRepair, succeed } from '../http/replies.ts'
import { inThread } from './thread.ts'
import type { SessionJob } from './worker.ts'

interface Body {
  readonly sessionId: string
}

const BLOCKED = {
  'session-open': 'DSH has this session open. Restart DSH, and do this before you open the session.',
  'no-lock': 'This DSH takes no lock on its sessions. Stop it, and use the command dsh-recall.',
}

export function listSessions(ctx: Context): Promise<Reply<StoredSessions>> {
  return inThread('list', { root: dsh.sessionRoot(ctx) })
}

export async function check(ctx: Context, { sessionId }: Body): Promise<Reply<Checkup>> {
  return (await examine(ctx, sessionId)).checkup
}

export async function repair(ctx: Context, { sessionId }: Body): Promise<Reply<Rewritten>> {
  const { checkup, job } = await examine(ctx, sessionId)
  if (!checkup.ok) return checkup
  if (checkup.value.fixes.length === 0)
    return refuseRepair('nothing-to-repair', 'No repair helps this session.')
  return rewrite(ctx, 'repair', job)
}

export function restore(ctx: Context, { sessionId }: Body): Promise<Reply<Rewritten>> {
  return rewrite(ctx, 'restore', jobFor(ctx, sessionId))
}

export function salvage(ctx: Context, { sessionId }: Body): Promise<Reply<ReadMessage[]>> {
  return inThread('read', jobFor(ctx, sessionId))
}

export async function download(ctx: Context, { sessionId }: Body): Promise<Reply<Readable>> {
  const page = await inThread('download', jobFor(ctx, sessionId))
  return page.ok ? succeed(Readable.from(page.value.stream())) : page
}

/** Null unless the newest turn failed. */
export async function diagnoseTurn(ctx: Context, { sessionId }: Body): Promise<Reply<TurnDiagnosis | null>> {
  const read = await readHistory(ctx, sessionId)
  if (!read.ok) return read
  const history = read.value
  if (!latestFailure(history)) return succeed(null)
  const diagnosis = diagnose(history, await lostImages(ctx, history))
  const end = history.latest('turn/end')
  return succeed(diagnosis && end && errorOf(end) ? { ...diagnosis, turn: end.data.turn } : null)
}

async function lostImages(ctx: Context, history: History): Promise<Set<unknown>> {
  const lost = new Set()
  for (const image of neededImages(history))
    if ((await dsh.hasImage(ctx, image)) === false) lost.add(image.attachmentId)
  return lost
}

function jobFor(ctx: Context, sessionId: string): SessionJob {
  return { root: dsh.sessionRoot(ctx), sessionId }
}

/**
 * We know the rules of one DSH, and the user's may be a later one. So where we would refuse a log, DSH is asked too, and
 * its word counts. `job` then says what a repair may assume.
 */
async function examine(
  ctx: Context,
  sessionId: string,
): Promise<{ checkup: Reply<Checkup>; job: SessionJob }> {
  let job = jobFor(ctx, sessionId)
  let found = await inThread('check', job)
  // DSH reads a session whose preset is lost, and only will not continue it.
  if (found.ok && !found.value.opens && !found.value.troubles.includes('preset')) {
    const dshOpens = await dsh.opensSession(ctx, sessionId)
    if (dshOpens) found = succeed({ ...found.value, opens: true, troubles: [], problems: [], fixes: [] })
    else if (dshOpens === false && found.value.troubles.includes('unknown-event'))
      found = await inThread('check', (job = { ...job, dshRefused: true }))
  }
  return { checkup: found.ok ? succeed({ ...found.value, blocked: blockerOf(ctx, sessionId) }) : found, job }
}

/** The lock has the last word on a session that is open. This only spares people a button that would be refused. */
function blockerOf(ctx: Context, sessionId: string): Checkup['blocked'] {
  if (!dsh.takesLocks(ctx)) return 'no-lock'
  return dsh.liveSession(ctx, sessionId) ? 'session-open' : undefined
}

/** DSH's cache is trimmed on both sides of the write, since DSH may open the session at any moment when the lock is free. */
async function rewrite(
  ctx: Context,
  action: 'repair' | 'restore',
  job: SessionJob,
): Promise<Reply<Rewritten>> {
  const { sessionId } = job
  const blocked = blockerOf(ctx, sessionId)
  if (blocked) return refuseRepair(blocked, BLOCKED[blocked])
  await dsh.trimCache(ctx, sessionId)
  const written = await inThread(action, job)
  if (!written.ok) return written
  const needsRestart = (await dsh.trimCache(ctx, sessionId)) !== true
  const checkup = await spare('other', () => check(ctx, { sessionId }))
  return succeed({ sessionId, ...(checkup?.ok && checkup.value), needsRestart })
}
