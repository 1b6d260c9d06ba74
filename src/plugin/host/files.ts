/** What turns did to files, from every source that a live DSH has. No recall changes a file. */
import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { TypedEvent } from '../../log/typed.ts'
import type { History } from '../../recall/tree/history.ts'
import { type FileUse, fileUsesOf, relativeTo, sideEffectsOf } from '../../recall/plan/side-effects.ts'
import type { SeqSpan } from '../../recall/tree/spans.ts'
import { spare } from './dsh/seam.ts'
import { dsh } from './dsh/seams.ts'
import type { Context } from './dsh/types.ts'
import { readHistory } from './histories.ts'
import { recipientOf } from './origins.ts'

/** The files that these events wrote and the commands that they ran, their subagents' included. */
export async function liveSideEffects(
  ctx: Context,
  history: History,
  spans: readonly SeqSpan[],
): Promise<{ files: string[]; commands: string[] }> {
  const events = history.eventsIn(spans)
  const { id, cwd } = history.header
  const logs = [events, ...(await subagentEvents(ctx, events, new Set([id])))]
  const effects = logs.map((log) => sideEffectsOf(log, cwd))
  const written = [
    ...effects.flatMap(({ files }) => files),
    ...workspaceChanges(ctx, history, events).map(pathOf),
  ]
  return { files: [...new Set(written)], commands: [...new Set(effects.flatMap(({ commands }) => commands))] }
}

/** The files that have been changed or deleted since these events last read or wrote them. */
export async function changedFiles(
  ctx: Context,
  history: History,
  spans: readonly SeqSpan[],
): Promise<string[]> {
  const events = history.eventsIn(spans)
  const { cwd = '' } = history.header
  const byTools = fileUsesOf(events, cwd)
  const uses = [...byTools, ...workspaceChanges(ctx, history, events)].toSorted((a, b) => a.time - b.time)
  const lastUses = [...new Map(uses.map((use) => [use.path, use])).values()]
  const usedByTools = new Set(byTools.map(pathOf))
  const changed = await Promise.all(
    lastUses.map(({ path, time }) =>
      stat(resolve(cwd, path)).then(
        ({ mtimeMs }) => Math.floor(mtimeMs) > time,
        // The workspace's list also names the files that a turn deleted.
        () => usedByTools.has(path),
      ),
    ),
  )
  return lastUses.filter((_, index) => changed[index]).map(pathOf)
}

/** In a Git repository, DSH 0.2 compares the files before and after each turn, and so sees what a command wrote. */
function workspaceChanges(ctx: Context, { header }: History, events: readonly TypedEvent[]): FileUse[] {
  return events.flatMap(({ type, seq, time }) => {
    const summary = type === 'workspace/changes' ? dsh.workspaceChanges(ctx, header.id, seq) : undefined
    return summary?.files.map(({ path }) => ({ path: relativeTo(header.cwd, path), wrote: true, time })) ?? []
  })
}

/** What each subagent did once these events had started it or given it more to do, at any depth. */
async function subagentEvents(
  ctx: Context,
  events: readonly TypedEvent[],
  visited: Set<string>,
): Promise<(readonly TypedEvent[])[]> {
  const logs: (readonly TypedEvent[])[] = []
  for (const event of events) {
    const isStart = event.type === 'subagent/catalog'
    const childId = isStart ? event.data.childId : recipientOf(event)
    // A subagent may also write to its parent.
    if (childId === undefined || visited.has(childId)) continue
    visited.add(childId)
    // A subagent of another program has no log here, and one that cannot be read must not block a recall.
    const child = await spare('files', () => readHistory(ctx, childId))
    if (!child?.ok) continue
    // A forked subagent's log begins with its parent's.
    const since = isStart ? child.value.header.createdAt : event.time
    const own = child.value.events.filter(({ time }) => time >= since)
    logs.push(own, ...(await subagentEvents(ctx, own, visited)))
  }
  return logs
}

const pathOf = ({ path }: FileUse): string => path
