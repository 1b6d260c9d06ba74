/** What each call of a file tool did to its file, as far as the log tells. */
import { type JsonObject, asString, isCount, isText, items, members } from '../../log/json.ts'
import { textOf } from '../../log/messages.ts'
import { type Call, writes } from '../../recall/plan/side-effects.ts'
import {
  type Hunk,
  type Lines,
  type Splice,
  hasReturns,
  linesOf,
  placeHunks,
  reversed,
  sameLines,
  spliced,
  withoutReturn,
} from './splices.ts'
import type { RecordedDiff, WorkCall } from './work.ts'

/** The whole file on both sides of an edit. It is known if the model had read or written the whole file. */
export type Versions = Hunk

export type FileEdit =
  | { readonly kind: 'create'; readonly lines: Lines }
  | { readonly kind: 'delete'; readonly lines: Lines }
  | Replace
  | Overwrite
  | TurnEdit
  /** The log names the file, and holds too little to take the change back. The hunks are for people to read. */
  | { readonly kind: 'unrecorded'; readonly status: FileStatus; readonly hunks: readonly Hunk[] }

export type FileStatus = 'created' | 'changed' | 'deleted'

/** DSH's `edit`. */
export interface Replace {
  readonly kind: 'replace'
  readonly hunks: readonly Hunk[]
  readonly versions?: Versions
  /** One for each hunk. They are known if the model had read that part of the file. */
  readonly positions?: readonly Position[]
  readonly oldText: string
  readonly newText: string
}

/** How far a hunk's first changed line was from the top of the file and from its end, in lines, right after the edit. */
export interface Position {
  readonly fromTop: number
  readonly fromEnd: number
}

/** DSH's `write`, on a file that existed. The log does not say how the old lines ended. */
export interface Overwrite {
  readonly kind: 'overwrite'
  readonly hunks: readonly Hunk[]
  readonly versions?: Versions
  readonly text: string
  /** The exact text that it replaced, if the model had written that too. */
  readonly oldText?: string
}

/** What the live DSH saw a whole turn do to a file, with the file tools' edits that are part of that. */
export interface TurnEdit {
  readonly kind: 'turn'
  readonly hunks: readonly Hunk[]
  readonly versions?: Versions
  readonly logged: readonly FileEdit[]
}

/** What the log has shown of a file so far. */
interface Known {
  readonly lines: Lines
  readonly text?: string
}

/** Stands for a line that no `read` has shown. It equals no real line, since those hold no line end. */
const UNREAD = '\n'
/** The length of a file comes from the log, and a list of that length is made. */
const MOST_LINES = 1_000_000

/** Takes every call on one file, oldest first, and gives the edit of each call that wrote. */
export function editsOf(calls: readonly WorkCall[], path: string): { call: WorkCall; edit: FileEdit }[] {
  const edits: { call: WorkCall; edit: FileEdit }[] = []
  let known: Known | undefined
  let partlyKnown: Lines = []
  for (const call of calls) {
    if (!writes(call)) {
      const lines = wholeRead(call.meta)
      if (lines && !(known && sameLines(known.lines, lines))) known = { lines }
      partlyKnown = withRead(partlyKnown, call.meta)
      continue
    }
    const edit = editOf(call, path, known)
    const splices = edit.kind === 'replace' ? placeHunks(partlyKnown, edit.hunks) : undefined
    partlyKnown = splices ? spliced(partlyKnown, splices, (line) => line) : []
    const positions = splices && positionsOf(splices, partlyKnown.length)
    edits.push({ call, edit: edit.kind === 'replace' ? { ...edit, positions } : edit })
    const text = call.output && writtenText(call)
    const lines = edit.kind === 'replace' ? edit.versions?.after : undefined
    known = text === undefined ? lines && { lines } : { lines: linesOf(text), text }
  }
  return edits
}

function editOf(call: Call, path: string, known: Known | undefined): FileEdit {
  const { name, input, output, meta } = call
  const text = writtenText(call)
  const hunks = items(meta?.diffs).map(members).map(hunkOf)
  if (output && text !== undefined) {
    // DSH 0.1 says that a file is new only in words.
    const isNew = input.command === 'create' || meta?.operation === 'create' || CREATED.test(textOf(output))
    if (isNew) return { kind: 'create', lines: linesOf(text) }
    // DSH logs no hunks if nothing changed, but also if the old file was binary or very large.
    if (hunks.length > 0 || (known && sameLines(known.lines, linesOf(text))))
      return overwrite(text, hunks, known)
  }
  if (output && name === 'edit' && hunks.length > 0) return replace(input, hunks, known)

  const before = linesOf(asString(input.old_string ?? input.old_str))
  const after = linesOf(text ?? asString(input.new_string ?? input.new_str))
  const asked = before.length + after.length > 0 ? [{ before, after }] : []
  return { kind: 'unrecorded', status: patchedStatus(input, path), hunks: asked }
}

const CREATED = /<content>\nCreated file\n<\/content>$/

function writtenText({ name, input }: Call): string | undefined {
  const text = name === 'write' ? input.content : input.command === 'create' ? input.file_text : undefined
  return typeof text === 'string' ? text : undefined
}

function hunkOf({ oldText, newText }: JsonObject): Hunk {
  return {
    before: typeof oldText === 'string' ? oldText.split('\n') : [],
    after: asString(newText).split('\n'),
  }
}

function overwrite(text: string, logged: readonly Hunk[], known: Known | undefined): Overwrite {
  const after = linesOf(text)
  // DSH logs an empty file and a file with one empty line alike.
  const hunks = text === '' ? logged.map((hunk) => ({ ...hunk, after })) : logged
  const before = applied(after, hunks.map(reversed))
  const oldText = before && known && sameLines(known.lines, before) ? known.text : undefined
  return { kind: 'overwrite', hunks, versions: before && { before, after }, text, oldText }
}

function replace(input: JsonObject, logged: readonly Hunk[], known: Known | undefined): Replace {
  const oldText = asString(input.old_string).replaceAll('\r\n', '\n')
  const newText = asString(input.new_string).replaceAll('\r\n', '\n')
  const emptiesFile = ({ before, after }: Hunk): boolean =>
    sameLines(after, ['']) && `${before.join('\n')}\n`.replaceAll(oldText, newText) === ''
  const hunks = logged.map((hunk) => (emptiesFile(hunk) ? { ...hunk, after: [] } : hunk))
  const after = known && applied(known.lines, hunks)
  return {
    kind: 'replace',
    hunks,
    versions: known && after && { before: known.lines, after },
    oldText,
    newText,
  }
}

/** What a turn's record says of one file. Undefined if the file tools' own edits are the best that there is. */
export function recordedEdit(
  diff: RecordedDiff | undefined,
  logged: readonly FileEdit[],
): FileEdit | undefined {
  const unrecorded = { kind: 'unrecorded', status: 'changed', hunks: [] } as const
  if (!diff) return logged.length > 0 ? undefined : unrecorded
  const { existedBefore, existsAfter, hunks } = diff
  if (!existedBefore) return { kind: 'create', lines: hunks.flatMap(({ after }) => after) }
  // DSH reads every file as UTF-8, and puts this character where it is not.
  if (hunks.some(({ before }) => before.some((line) => line.includes('\uFFFD'))))
    return { ...unrecorded, status: existsAfter ? 'changed' : 'deleted', hunks }
  if (!existsAfter) return { kind: 'delete', lines: hunks.flatMap(({ before }) => before) }
  // A file with no changed line was renamed, got another mode, or lost or gained its last line end.
  if (hunks.length === 0) return logged.length > 0 ? undefined : unrecorded
  // Unless the turn changed the line ends themselves, they are no part of the change.
  const keepsReturns = hunks.every(({ before, after }) =>
    [...before, ...after].every((it) => it.endsWith('\r')),
  )
  const plain = hunks.map(({ before, after }) => ({
    before: before.map(withoutReturn),
    after: after.map(withoutReturn),
  }))
  if (hasReturns(hunks) && !keepsReturns) return { kind: 'turn', hunks, logged }
  const [first] = logged
  const before = first && 'versions' in first ? first.versions?.before : undefined
  const after = before && applied(before, plain)
  return { kind: 'turn', hunks: plain, versions: before && after && { before, after }, logged }
}

function applied(lines: Lines, hunks: readonly Hunk[]): Lines | undefined {
  const splices = placeHunks(lines, hunks)
  return splices && spliced(lines, splices, (line) => line)
}

/** The lines that `read` gave, if they are the whole file and none was cut short. */
function wholeRead(meta: JsonObject | undefined): Lines | undefined {
  const lines = items(meta?.lines).map((line) => asString(members(line).text))
  const isCut = lines.some((line) => /\.{3} \(line truncated to \d+ chars\)$/.test(line))
  return lines.length === meta?.totalLines && !isCut ? lines : undefined
}

/** Adds what a `read` gave. If the file has another length by now, the earlier reads no longer count. */
function withRead(partlyKnown: Lines, meta: JsonObject | undefined): Lines {
  const length = meta?.totalLines
  if (!isCount(length) || length > MOST_LINES) return partlyKnown
  const read = items(meta?.lines).map(members)
  const texts = new Map(read.map(({ number, text }) => [number, asString(text)]))
  const earlier = partlyKnown.length === length ? partlyKnown : []
  return Array.from({ length }, (_, index) => texts.get(index + 1) ?? earlier[index] ?? UNREAD)
}

function positionsOf(splices: readonly Splice[], lineCount: number): Position[] {
  let growth = 0
  return splices.map(({ at, count, lines }) => {
    const fromTop = at + growth
    growth += lines.length - count
    return { fromTop, fromEnd: lineCount - fromTop }
  })
}

/** `apply_patch` heads each file with what it does to it. */
function patchedStatus({ input }: JsonObject, path: string): FileStatus {
  const heads = isText(input) ? input.split('\n') : []
  if (heads.includes(`*** Add File: ${path}`)) return 'created'
  return heads.includes(`*** Delete File: ${path}`) ? 'deleted' : 'changed'
}

export function statusOf(edit: FileEdit): FileStatus {
  if (edit.kind === 'unrecorded') return edit.status
  return edit.kind === 'create' ? 'created' : edit.kind === 'delete' ? 'deleted' : 'changed'
}

export function hunksOf(edit: FileEdit): readonly Hunk[] {
  if (edit.kind === 'create') return [{ before: [], after: edit.lines }]
  return edit.kind === 'delete' ? [{ before: edit.lines, after: [] }] : edit.hunks
}
