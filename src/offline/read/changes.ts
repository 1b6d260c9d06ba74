/** What an attempt of a stored log did to files. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Changes, changesOf } from '../../conversation/changes/changes.ts'
import { workIn } from '../../conversation/changes/work.ts'
import { spansAt } from '../../conversation/subject.ts'
import { LogError, show } from '../../log/problem.ts'
import { openProject } from '../../log/store/project.ts'
import { type Outcome, refuse } from '../../recall/plan/request.ts'
import { History } from '../../recall/tree/history.ts'
import { checkLog } from '../../surface-fold/load.ts'
import { type HomeOptions, LocateError, type LocatedLog, locateLog, openLog } from '../home/locate.ts'
import type { Reading } from './reading.ts'

/** With neither `seq` nor `message`, it is what the newest recall that is still in force removed. */
export interface ChangesOptions extends HomeOptions {
  /** Of a prompt, a reply or a tombstone. */
  readonly seq?: number
  /** The id of a prompt or a reply. */
  readonly message?: string
  /** Where the session's files are now. The default is the folder that the session began in. */
  readonly folder?: string
}

export interface StoredChanges extends Reading, Changes {
  /** Where to run `git apply -R`. */
  readonly folder: string
}

/** Throws a `LocateError` if there is no such log, or the session's folder is not there. */
export async function changesInLog(
  name: string | LocatedLog,
  options: ChangesOptions = {},
): Promise<Outcome<StoredChanges>> {
  const { history, ...reading } = await readHistory(await locateLog(name, options))
  const seq = seqNamed(history, options)
  const spans = seq === undefined ? undefined : spansAt(history, seq)
  if (!spans) return refuse({ code: 'message-not-found', message: notFound(options) })

  const folder = options.folder ?? history.header.cwd
  if (folder === undefined || !existsSync(folder))
    throw new LocateError(
      `there is no folder ${folder ?? 'in the log'}. Say where the files are with --folder`,
    )
  const work = await workIn(history, spans, { subagentLog: (id) => readSubagent(reading.log, id, options) })
  return { ok: true, value: { ...reading, folder, ...(await changesOf(work, await openProject(folder))) } }
}

function seqNamed(history: History, { seq, message }: ChangesOptions): number | undefined {
  if (message !== undefined) return history.seqOfMessage(message)
  const [newest] = history.visibility.recalls()
  return seq ?? newest?.seq
}

function notFound({ seq, message }: ChangesOptions): string {
  if (message !== undefined) return `There is no prompt or reply with the id ${show(message)}.`
  return seq === undefined
    ? 'Nothing is recalled in this conversation, so name an attempt by its seq.'
    : `There is no prompt, reply or tombstone at seq ${seq}.`
}

async function readHistory(log: LocatedLog): Promise<Reading & { readonly history: History }> {
  let history!: History
  const { ok, problems } = await checkLog(await openLog(log), {
    salvage: true,
    observe: (_, fold) => (history = new History(fold)).observe,
  })
  return { log, ok, problems, history }
}

/** An export holds its subagents' logs. Otherwise a subagent's folder lies beside its parent's, or elsewhere in the home. */
async function readSubagent(
  parent: LocatedLog,
  id: string,
  options: HomeOptions,
): Promise<History | undefined> {
  const beside = parent.zip ? join(parent.zip.file, 'subagents', id) : join(dirname(dirname(parent.file)), id)
  try {
    const { history, ok } = await readHistory(
      await locateLog(parent.zip || existsSync(beside) ? beside : id, options),
    )
    return ok && history.header.id === id ? history : undefined
  } catch (error) {
    // The result then says that its list may be partial.
    if (error instanceof LocateError || error instanceof LogError) return undefined
    throw error
  }
}
