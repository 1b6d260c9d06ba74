/** What turns did to files, from every source that a live DSH has. Nothing here changes a file. */
import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { type Changes, changesOf } from '../../conversation/changes/changes.ts'
import { type RecordedDiff, type TurnRecord, type Work, workIn } from '../../conversation/changes/work.ts'
import { pathIn, pathKey } from '../../log/paths.ts'
import { openProject } from '../../log/store/project.ts'
import type { History } from '../../recall/tree/history.ts'
import type { SeqSpan } from '../../recall/tree/spans.ts'
import type { ReadBody, Reply } from '../protocol.ts'
import { spare } from './dsh/seam.ts'
import { dsh } from './dsh/seams.ts'
import type { Context, FileComparison } from './dsh/types.ts'
import { readHistory } from './histories.ts'
import { succeed } from './http/replies.ts'
import { spansOf } from './reading.ts'

export async function readChanges(history: History, body: ReadBody, ctx: Context): Promise<Reply<Changes>> {
  const spans = spansOf(history, body)
  if (!spans.ok) return spans
  const project = await openProject(history.header.cwd ?? '.')
  return succeed(await changesOf(await liveWork(ctx, history, spans.value), project))
}

export function liveWork(ctx: Context, history: History, spans: readonly SeqSpan[]): Promise<Work> {
  return workIn(history, spans, {
    async subagentLog(sessionId) {
      // A subagent of another program has no log here, and one that cannot be read must not block a recall.
      const child = await spare('files', () => readHistory(ctx, sessionId))
      return child?.ok ? child.value : undefined
    },
    turnRecord: (seq) => turnRecord(ctx, history, seq),
  })
}

/** The files that have been changed or deleted since the work last read or wrote them. */
export async function changedSince({ folder = '', calls, turns }: Work): Promise<string[]> {
  const byTools = calls.flatMap(({ paths, time }) => paths.map((path) => ({ path, time })))
  const byTurns = turns.flatMap(({ record, to }) => record.paths.map((path) => ({ path, time: to })))
  const uses = [...byTools, ...byTurns].toSorted((a, b) => a.time - b.time)
  const lastUses = [...new Map(uses.map((use) => [pathKey(folder, use.path), use])).values()]
  const usedByTools = new Set(byTools.map(({ path }) => pathKey(folder, path)))
  const changed = await Promise.all(
    lastUses.map(({ path, time }) =>
      stat(resolve(folder, path)).then(
        ({ mtimeMs }) => Math.floor(mtimeMs) > time,
        // A turn's record also names the files that it deleted.
        () => usedByTools.has(pathKey(folder, path)),
      ),
    ),
  )
  return lastUses.filter((_, index) => changed[index]).map(({ path }) => path)
}

function turnRecord(ctx: Context, { header }: History, seq: number): TurnRecord | undefined {
  const summary = dsh.workspaceChanges(ctx, header.id, seq)
  if (!summary) return undefined
  const { files, cwd, snapshot, total = files.length } = summary
  return {
    // After DSH 0.2.2-rc.3 the paths start at the folder in which the turn began, such as a worktree.
    paths: files.map(({ path }) => pathIn(header.cwd, path, cwd ?? header.cwd)),
    isWhole: snapshot !== undefined && total === files.length,
    diff: async (index) => recordedDiff(await dsh.workspaceDiff(ctx, header.id, seq, index)),
  }
}

function recordedDiff(comparison: FileComparison | undefined): RecordedDiff | undefined {
  if (comparison?.kind !== 'text') return undefined
  const side = (lines: readonly string[], otherMark: string): string[] =>
    lines.filter((line) => !line.startsWith(otherMark)).map((line) => line.slice(1))
  return {
    existedBefore: comparison.before,
    existsAfter: comparison.after,
    hunks: comparison.hunks.map(({ lines }) => ({ before: side(lines, '+'), after: side(lines, '-') })),
  }
}
