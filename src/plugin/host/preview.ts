import { messageOf, textOf } from '../../log/messages.ts'
import { previewWithEffect } from '../../recall/plan/preview.ts'
import type { Request } from '../../recall/plan/request.ts'
import { isRecallable } from '../../recall/tree/prompts.ts'
import type { LivePreview, Reply } from '../protocol.ts'
import { liveQueuedPrompts } from './dsh/loop.ts'
import { noting, spare } from './dsh/seam.ts'
import { noteMissing } from './dsh/status.ts'
import type { Agent, Context } from './dsh/types.ts'
import { changedSince, liveWork } from './files.ts'
import { checkUploadIsScreened } from './follow/uploads.ts'
import { liveHistory } from './histories.ts'
import { succeed } from './http/replies.ts'
import { activeSchedules, runningWork } from './work.ts'

export async function preview(ctx: Context, agent: Agent, request: Request): Promise<Reply<LivePreview>> {
  const history = liveHistory(agent.session)
  const previewed = previewWithEffect(history, request)
  if (!previewed.ok) return previewed
  const { preview: logged, effect, removesSummary } = previewed.value
  const { leaving, returning } = effect
  const [live, unchecked] = await noting(async () => {
    noteMissing(ctx, agent)
    checkUploadIsScreened(ctx, history)
    const work = spare('jobs', () => runningWork(ctx, agent, leaving)) ?? []
    const [left, back] = [await liveWork(ctx, history, leaving), await liveWork(ctx, history, returning)]
    return {
      running: agent.status === 'running',
      queued: liveQueuedPrompts(agent).map(({ id, content }) => ({ id, content, text: textOf(content) })),
      jobs: work.filter(({ isSubagent }) => !isSubagent).map(({ label }) => label),
      // A subagent may be a job, a live agent, or both.
      subagents: [...new Set(work.filter(({ isSubagent }) => isSubagent).map(({ label }) => label))],
      schedules: await activeSchedules(ctx, agent, leaving),
      stays: { ...logged.stays, files: left.files, commands: left.commands, tools: left.tools },
      changedFiles: await changedSince(back),
      partial: (['files', 'changedFiles'] as const).filter(
        (list) => (list === 'files' ? left : back).partial,
      ),
    }
  })
  const first =
    'drop' in request || 'putBack' in request ? undefined : history.eventsIn(leaving).find(isRecallable)
  const removedFrom = (first && messageOf(first)?.id) ?? null
  return succeed({ ...logged, ...live, removedFrom, removesSummary, unchecked })
}
