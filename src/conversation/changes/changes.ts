/** What an attempt did to files, and the patch that `git apply -R` takes it back with. Nothing here writes a file. */
import { pathKey } from '../../log/paths.ts'
import { type FileEdit, type FileStatus, editsOf, hunksOf, recordedEdit, statusOf } from './edits.ts'
import type { Hunk } from './splices.ts'
import { type Obstacle, takeBack } from './take-back.ts'
import { unifiedDiff, unplacedDiff } from './unified.ts'
import { type RecordedTurn, type Work, type WorkCall, isDuring } from './work.ts'

export interface Changes {
  readonly files: readonly FileChange[]
  readonly commands: readonly string[]
  /** A command, another tool or a subagent may have changed files that are not listed. */
  readonly partial: boolean
  /** The diffs of the files that are not left out. Empty if there are none. */
  readonly patch: string
}

export interface FileChange {
  /** From the session's folder, or absolute if it lies outside. */
  readonly path: string
  readonly status: FileStatus
  /** For a file that is left out, this is the change as it was recorded, without line numbers. */
  readonly diff: string
  /** Why the patch does not have this file. */
  readonly leftOut?: LeftOut
  /** The old lines are right, but no record says whether they ended in CRLF or LF, or the last one in nothing. */
  readonly guessesLineEnds?: true
  /** No file tool made all of it. DSH saw the file change during a turn, so a person's edit may be part of it. */
  readonly seenDuringTurn?: true
}

export type LeftOut = Obstacle | 'outside' | 'unreadable'

/** The session's folder as it is now. */
export interface Project {
  /** Git takes a patch's paths from the top of the repository. This leads from there to the folder, as `app/`. */
  readonly prefix: string
  /** The file that a path of the log names, with links followed. */
  locate(path: string): Promise<{ readonly path: string; readonly isInside: boolean }>
  /** Null if there is no such file, and undefined if it cannot be read as text. */
  read(path: string): Promise<string | null | undefined>
  /** Whether the file was last written before this time, in epoch milliseconds. */
  isOlder(path: string, time: number): Promise<boolean>
}

/** All that is known of one file. */
interface Trail {
  readonly path: string
  readonly isInside: boolean
  readonly calls: WorkCall[]
  /** The turns whose record lists it, each with its index there. */
  readonly records: Map<RecordedTurn, number>
}

export async function changesOf(work: Work, project: Project): Promise<Changes> {
  const files: FileChange[] = []
  const own = new Set(work.calls)
  for (const trail of await trailsOf(work, project)) {
    const logged = editsOf(trail.calls, trail.path).filter(({ call }) => own.has(call))
    const edits = await withRecords(trail, logged, project)
    const change =
      edits.length > 0 &&
      (await changeOf(
        trail,
        edits,
        logged.map(({ edit }) => edit),
        project,
      ))
    if (change) files.push(change)
  }
  const patch = files.map(({ leftOut, diff }) => (leftOut ? '' : diff)).join('')
  return { files, commands: work.commands, partial: work.partial, patch }
}

async function trailsOf(work: Work, project: Project): Promise<Trail[]> {
  const { folder, turns, files } = work
  const byFile = new Map<string, Trail>()
  const bySpelling = new Map<string, Trail>()
  const recorded = new Set(turns.flatMap(({ record }) => record.paths))
  for (const spelling of files) {
    const located = await project.locate(spelling)
    // A tool writes through a link. A record that names a link means the link itself.
    const file = recorded.has(spelling) ? { ...located, path: spelling } : located
    const key = pathKey(folder, file.path)
    const trail = byFile.get(key) ?? { ...file, calls: [], records: new Map() }
    byFile.set(key, trail)
    bySpelling.set(pathKey(folder, spelling), trail)
  }
  const trailOf = (path: string): Trail | undefined =>
    bySpelling.get(pathKey(folder, path)) ?? byFile.get(pathKey(folder, path))
  const calls = [...work.otherCalls(), ...work.calls].sort((a, b) => a.time - b.time || a.seq - b.seq)
  for (const call of calls) for (const path of call.paths) trailOf(path)?.calls.push(call)
  for (const turn of turns)
    turn.record.paths.forEach((path, index) => trailOf(path)?.records.set(turn, index))
  return [...byFile.values()]
}

interface TimedEdit {
  readonly edit: FileEdit
  /** The call that made it, or the end of the turn that it was recorded for. */
  readonly call: Pick<WorkCall, 'time'>
}

/** The edits of one file, oldest first. Where a turn's record knows more than the log, it takes the log's place. */
async function withRecords(
  { path, records }: Trail,
  logged: readonly TimedEdit[],
  project: Project,
): Promise<FileEdit[]> {
  let timed = logged
  for (const [turn, index] of records) {
    const during = logged.filter(({ call }) => isDuring(turn, call))
    const edits = during.map(({ edit }) => edit)
    if (!turn.isOpaque && edits.every(({ kind }) => kind === 'create' || kind === 'replace')) continue
    let edit = recordedEdit(await turn.record.diff(index), edits)
    // To DSH a file is new when Git first sees it. Taking that back would delete one that was only ignored before.
    if (edit?.kind === 'create' && edits[0]?.kind !== 'create') {
      const mayBeOld = (await project.isOlder(path, turn.from)) || (await ignoresLess(turn))
      if (mayBeOld) edit = { kind: 'unrecorded', status: 'created', hunks: hunksOf(edit) }
    }
    if (edit) timed = [...timed.filter((it) => !during.includes(it)), { edit, call: { time: turn.to } }]
  }
  return timed.toSorted((a, b) => a.call.time - b.call.time).map(({ edit }) => edit)
}

/** Whether the turn took a rule out of a `.gitignore`, or added an exception to one. */
async function ignoresLess({ record }: RecordedTurn): Promise<boolean> {
  const diffs = await Promise.all(
    record.paths.flatMap((path, index) => (/(?:^|\/)\.gitignore$/.test(path) ? [record.diff(index)] : [])),
  )
  const isLooser = ({ before, after }: Hunk): boolean =>
    before.some((line) => !after.includes(line)) ||
    after.some((line) => line.startsWith('!') && !before.includes(line))
  return diffs.some((diff) => diff?.existedBefore && diff.hunks.some(isLooser))
}

/** Undefined if the edits cancel out. */
async function changeOf(
  trail: Trail,
  edits: readonly FileEdit[],
  logged: readonly FileEdit[],
  project: Project,
): Promise<FileChange | undefined> {
  const { path } = trail
  const statuses = edits.map(statusOf)
  const isNew = statuses[0] === 'created'
  const isGone = statuses.at(-1) === 'deleted'
  const status = isGone ? 'deleted' : isNew ? 'created' : 'changed'
  const leaveOut = (leftOut: LeftOut): FileChange => ({
    path,
    status,
    diff: unplacedDiff(edits.flatMap(hunksOf)),
    leftOut,
  })

  if (!trail.isInside) return leaveOut('outside')
  const text = await project.read(path)
  if (text === undefined) return leaveOut('unreadable')
  const now = { text, guessesLineEnds: false }
  const before = takeBack(now, edits)
  if (typeof before === 'string') return leaveOut(before)
  if (before.text === text) return undefined
  const diff = unifiedDiff(project.prefix + path, before.text, text)
  const byLog = edits.every((edit) => logged.includes(edit)) ? before : takeBack(now, logged)
  const isAllLogged = typeof byLog !== 'string' && byLog.text === before.text
  return {
    path,
    status,
    diff,
    ...(before.guessesLineEnds && { guessesLineEnds: true }),
    ...(!isAllLogged && { seenDuringTurn: true }),
  }
}
