/** Works out, in memory, what a file would hold without some edits. Whatever else was changed in it stays. */
import { structuredPatch } from 'diff'
import {
  type FileEdit,
  type Overwrite,
  type Position,
  type Replace,
  type TurnEdit,
  hunksOf,
} from './edits.ts'
import {
  CONTEXT_LINES,
  type Hunk,
  MOST_CHANGED_LINES,
  type Splice,
  hasReturns,
  isApplied,
  linesOf,
  marginsOf,
  movedPast,
  placeHunks,
  reversed,
  sameLines,
  spliced,
  splicesBetween,
  withoutReturn,
} from './splices.ts'

export interface FileState {
  /** Null if there is no such file. */
  readonly text: string | null
  /** No record says how some of its lines ended, so those line ends follow the rest of the file. */
  readonly guessesLineEnds: boolean
}

/** Why an edit cannot be taken back. docs/changes.md explains each. */
export type Obstacle = 'changed-since' | 'unrecorded' | 'erased'

type Outcome = FileState | Obstacle

/** `edits` are oldest first. */
export function takeBack(now: FileState, edits: readonly FileEdit[]): Outcome {
  return edits.reduceRight<Outcome>(
    (state, edit) => (typeof state === 'string' ? state : takeOneBack(state, edit)),
    now,
  )
}

function takeOneBack(state: FileState, edit: FileEdit): Outcome {
  const { text } = state
  if (edit.kind === 'unrecorded') return 'unrecorded'
  if (hunksOf(edit).some(holdsErased)) return 'erased'
  if (edit.kind === 'delete') {
    const restored = edit.lines.map((line) => `${line}\n`).join('')
    return text === null ? { text: restored, guessesLineEnds: restored !== '' } : 'changed-since'
  }
  if (text === null) return 'changed-since'
  if (edit.kind === 'turn') return takeTurnBack(state, text, edit)
  if (edit.kind === 'create') {
    const isAsMade = sameLines(linesOf(text), edit.lines.map(withoutReturn))
    return isAsMade ? { text: null, guessesLineEnds: false } : 'changed-since'
  }
  const splices = undoing(text, edit)
  if (!splices) return 'changed-since'
  const before =
    edit.kind === 'replace' ? beforeReplace(text, splices, edit) : beforeOverwrite(text, splices, edit)
  return { ...before, guessesLineEnds: before.guessesLineEnds || state.guessesLineEnds }
}

/** The splices that undo an edit in the text as it is now. */
function undoing(
  text: string,
  { hunks, versions, positions }: Pick<Replace, 'hunks' | 'versions' | 'positions'>,
): Splice[] | undefined {
  const lines = linesOf(text)
  if (versions) {
    const { before, after } = versions
    return movedPast(splicesBetween(after, before), splicesBetween(after, lines))
  }
  // If the old lines are there too, the edit may have been undone, and the new lines be those of a twin elsewhere.
  const undos = hunks.map(reversed)
  const splices = undos.some((undo) => isApplied(lines, undo)) ? undefined : placeHunks(lines, undos)
  // They may also be a twin's if someone has rewritten the real ones. A twin has other distances from both ends.
  const isInPosition = ({ fromTop, fromEnd }: Position, index: number): boolean =>
    [fromTop, lines.length - fromEnd].some((at) => at === splices?.[index]?.at)
  return !positions || positions.every(isInPosition) ? splices : undefined
}

/** Hunks do not show whether the file ended in a line end. Making the replacement again tells. */
function beforeReplace(text: string, splices: readonly Splice[], { oldText, newText }: Replace): FileState {
  const undone = withSplices(text, splices)
  const now = text.replaceAll('\r\n', '\n')
  const fitting = bothEndings(undone, text).filter((before) => {
    const pieces = before.replaceAll('\r\n', '\n').split(oldText)
    return pieces.length > 1 && pieces.join(newText) === now
  })
  const [before = undone] = fitting
  // After a later change neither may fit. That matters only if the replacement could have changed how the file ends.
  const mayChangeEnd = now.endsWith(newText) && oldText.endsWith('\n') !== now.endsWith('\n')
  const lacksExample = !text.includes('\n') && before.includes('\n')
  const isUnsure = fitting.length > 1 || (fitting.length === 0 && mayChangeEnd && newText !== '')
  return { text: before, guessesLineEnds: isUnsure || lacksExample }
}

/** DSH's diff counts a last line as changed if its line end came or went, so making the diff again may tell. */
function beforeOverwrite(text: string, splices: readonly Splice[], edit: Overwrite): FileState {
  if (edit.oldText !== undefined && text === edit.text) return { text: edit.oldText, guessesLineEnds: false }
  const undone = withSplices(text, splices)
  const fitting = bothEndings(undone, text).filter((before) => givesHunks(before, text, edit.hunks))
  const keepsLastLine = linesOf(undone).at(-1) === linesOf(text).at(-1)
  // Where both fit and the last line was replaced, take what most files have.
  const best = keepsLastLine ? undefined : fitting.find((before) => before.endsWith('\n'))
  return { text: best ?? fitting[0] ?? undone, guessesLineEnds: true }
}

function givesHunks(before: string, after: string, hunks: readonly Hunk[]): boolean {
  const [from = '', to = ''] = [before, after].map((text) => text.replaceAll('\r\n', '\n'))
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_CHANGED_LINES }
  const made = structuredPatch('', '', from, to, '', '', options)?.hunks
  return (
    made?.length === hunks.length && made.every(({ oldLines }, at) => oldLines === hunks[at]?.before.length)
  )
}

/** The live DSH saw all that the turn did, but not the file's last line end. So the log is preferred if it agrees. */
function takeTurnBack(state: FileState, text: string, { hunks, versions, logged }: TurnEdit): Outcome {
  const splices = undoing(text, { hunks, versions })
  if (!splices) return 'changed-since'
  const undone = withSplices(text, splices, hasReturns(hunks) ? '\n' : undefined)
  const byLog = takeBack(state, logged)
  if (typeof byLog !== 'string' && byLog.text !== null && bothEndings(byLog.text, text).includes(undone))
    return byLog
  const changesLastLine = hunks.some((hunk) => marginsOf(hunk)[1] === 0)
  return { text: undone, guessesLineEnds: state.guessesLineEnds || changesLastLine }
}

/** Lines that stay keep their own line ends. The text ends in a line end if it did before. */
function withSplices(text: string, splices: readonly Splice[], lineEnd = lineEndOf(text)): string {
  const isOpen = text !== '' && !text.endsWith('\n')
  const lines = (isOpen ? text + lineEndOf(text) : text).match(/[^\n]*\n/g) ?? []
  const whole = spliced(lines, splices, (line) => line + (line.endsWith('\r') ? '\n' : lineEnd)).join('')
  return isOpen ? withoutLastLineEnd(whole) : whole
}

/** The text as it is, and with its last line end added or taken away. */
function bothEndings(text: string, example: string): string[] {
  return [...new Set([text, text.endsWith('\n') ? withoutLastLineEnd(text) : text + lineEndOf(example)])]
}

/** An empty last line keeps its line end, or it would be no line. */
function withoutLastLineEnd(text: string): string {
  return text.replace(/(?<=[^\r\n])\r?\n$/, '')
}

function lineEndOf(text: string): string {
  return text.split('\r\n').length * 2 > text.split('\n').length + 1 ? '\r\n' : '\n'
}

/** `dsh-recall erase` leaves a row of stars where a value was. Writing those into a file would not restore it. */
function holdsErased({ before, after }: Hunk): boolean {
  return before.some((line) => /(?:[=:] *|["'`]|\w )[*█]{8}/.test(line) && !after.includes(line))
}
