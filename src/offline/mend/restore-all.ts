import { filesIn } from '../../log/store/home.ts'
import type { Result } from '../../log/result.ts'
import { locateSessions } from '../home/locate.ts'
import type { ThreadOptions } from '../pool/pool.ts'
import { type FailedRepair, failedAt } from './repair-all.ts'
import { type RestoreOptions, type RestoreRefusal, type Restored, restoreLog } from './restore.ts'

export type RestoreResult = Result<Restored, RestoreRefusal> & { readonly file: string }

/**
 * Takes back the last repair of each session that has a backup, and goes on after one that is refused or fails. A
 * session that was only relocated is left out: someone who regrets a repair of the home does not want that back.
 */
export async function* restoreHome(
  options: RestoreOptions & Pick<ThreadOptions, 'onProgress'> = {},
): AsyncGenerator<RestoreResult | FailedRepair> {
  const logs = locateSessions(options).filter(
    ({ session }) => session && filesIn(session.folder).backups.length > 0,
  )
  for (const [index, log] of logs.entries()) {
    const result = await restoreLog(log, { ...options, repairsOnly: true }).catch(failedAt(log))
    options.onProgress?.(index + 1, logs.length)
    if (result.ok || result.error instanceof Error || result.error.code !== 'no-backup')
      yield { ...result, file: log.file }
  }
}
