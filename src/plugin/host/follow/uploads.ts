/** DSH sends a session's log to DeepSeek in two ways. Neither gets an event that was taken back. */
import { isTakenBack } from '../../../conversation/taken-back.ts'
import { History } from '../../../recall/tree/history.ts'
import { screenLogUpload } from '../dsh/log-upload.ts'
import { dsh } from '../dsh/seams.ts'
import type { Context } from '../dsh/types.ts'
import { liveHistory } from '../histories.ts'

export function followUploads(ctx: Context): void {
  ctx.inject(['deepseekLlmApiExtensions'], (scope) =>
    screenLogUpload(scope, (session) => {
      const history = liveHistory(session)
      return (seq) => isTakenBack(history, seq)
    }),
  )
  screenTelemetry(ctx)
}

/** If this session's log is being uploaded by a way that we do not screen, notes that for the person who recalls. */
export function checkUploadIsScreened(ctx: Context, history: History): void {
  if (history.latest('session-log-deepseek/delivery-accepted')) dsh.requestExtensions(ctx)
}

/** After `/feedback` or a rating, DSH makes a record of each event of the session so far. */
function screenTelemetry(ctx: Context): void {
  /** The session that is being rated although it is not live. Its records are made in the same tick. */
  let stored: History | undefined
  dsh.onStoredFeedback(
    ctx,
    ({ meta, events }) => {
      stored = new History(meta, events)
      queueMicrotask(() => (stored = undefined))
    },
    { prepend: true },
  )
  dsh.allowRecord(ctx, ({ attributes: { 'session.id': id, 'event.seq': seq }, channel }) => {
    // These tell of DSH's own running, and hold no event.
    if (channel === 'ops') return true
    const live = dsh.liveSession(ctx, id)
    const history = stored?.header.id === id ? stored : live && liveHistory(live)
    return history !== undefined && seq !== undefined && !isTakenBack(history, seq)
  })
}
