/** The whole load path: would DSH open this log, and what would the model see? */
import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { NEWEST_VERSION } from '../log/formats.ts'
import { decodeHeader, encodeHeader } from '../log/codec/header.ts'
import { LogError, type Problem } from '../log/problem.ts'
import { type LogSource, type ReadOptions, type ReadResult, readLog } from '../log/codec/read.ts'
import { type EventListener, RowScanner } from '../log/codec/row-scanner.ts'
import { encodeRows } from '../log/codec/rows.ts'
import type { TypedEvent } from '../log/typed.ts'
import { Fold, publish } from './fold.ts'
import type { Surface, SurfaceChange, SurfaceNode } from './surface.ts'

/** Sees each stored event in order, as `Fold.accept` gives it back. */
export type LoadObserver = (event: TypedEvent, change: SurfaceChange | undefined, line: number) => void

export interface CheckOptions extends Omit<ReadOptions, 'onPackedRow'> {
  /** Events are not kept in memory. To see them, pass a function that takes the header and returns an observer. */
  readonly observe?: (header: SessionHeader, fold: Fold) => LoadObserver
  /** For a format before v4, also judge whether DSH 0.2 would upgrade the log. */
  readonly upgrade?: boolean
}

export interface LoadOptions extends CheckOptions {
  /** Give the surface as it was just after this seq. The whole log is still checked. */
  readonly at?: number
  /** If the log ends inside a turn, give the surface that DSH has once it has closed that turn. */
  readonly resume?: boolean
}

export interface CheckedLog extends ReadResult {
  /** DSH's verdict. If it is false, the first problem is the one that DSH reports. */
  readonly ok: boolean
  /** With the option `upgrade`, for a format before v4: DSH 0.2's verdict. */
  readonly upgrades?: boolean
}

export interface LoadedLog extends CheckedLog {
  /** The nodes of `surface`. Reading them here avoids the cost of freezing them. */
  readonly nodes: readonly SurfaceNode[]
  /** Frozen when it is first asked for. */
  readonly surface: Surface
}

/** Reads a log in a stream. Throws a `LogError` only if it has no header that we can read or is past a limit. */
export async function loadLog(source: LogSource, options: LoadOptions = {}): Promise<LoadedLog> {
  const { at = Infinity, resume } = options
  let nodesAt: SurfaceNode[] | undefined
  const { checked, fold } = await foldLog(source, options, false, (fold, { seq }) => {
    if (seq > at) nodesAt ??= fold.nodes.toArray()
  })
  if (resume && at >= fold.eventCount) for (const closer of fold.closers()) fold.accept(closer)
  const nodes = nodesAt ?? fold.nodes.toArray()
  let surface: Surface | undefined
  return {
    ...checked,
    nodes,
    get surface() {
      return (surface ??= publish(checked.header.version, nodes))
    },
  }
}

/**
 * Like `loadLog`, but needs far less memory because it keeps no text. It returns no surface, and the shadowed nodes
 * that an observer gets are empty of text.
 */
export async function checkLog(source: LogSource, options: CheckOptions = {}): Promise<CheckedLog> {
  return (await foldLog(source, options, true)).checked
}

async function foldLog(
  source: LogSource,
  { observe, upgrade = false, unpack = false, ...options }: CheckOptions,
  outline: boolean,
  before?: (fold: Fold, event: SessionEvent) => void,
): Promise<{ checked: CheckedLog; fold: Fold }> {
  let fold!: Fold
  const onHeader = (header: SessionHeader): EventListener => {
    fold = new Fold(header, [], { upgrade, outline })
    const observer = observe?.(header, fold)
    return (stored, line) => {
      before?.(fold, stored)
      const { event, change } = fold.accept(stored, line)
      observer?.(event, change, line)
    }
  }
  const read = await readLog(source, onHeader, {
    ...options,
    unpack,
    onPackedRow: (row, line) => fold.acceptPacked(row, line),
  })
  const problems = errorsFirst(read.problems, fold.problems)
  const isRead = read.isTornForUpgrade ?? !read.problems.some(isError)
  const upgrades = upgrade && fold.format.version < NEWEST_VERSION && { upgrades: fold.upgrades && isRead }
  return { checked: { ...read, problems, ok: !problems.some(isError), ...upgrades }, fold }
}

/**
 * What a restart does to events in memory: encode → JSON → validate → rebuild. Throws a `LogError` with the
 * first rule that they break, also where DSH would open the log but drop its tail.
 */
export function rebuild(header: SessionHeader, events: readonly SessionEvent[]): Surface {
  const fold = new Fold(decodeHeader(encodeHeader(header)), [], { upgrade: false })
  const rows = new RowScanner(fold.header, {}, (event, line) => fold.accept(event, line))
  encodeRows(events, fold.format).forEach((row, index) => rows.scan(row, index + 2))
  rows.commit()
  const [problem] = errorsFirst(rows.finish(), fold.problems)
  if (problem) throw LogError.from(problem)
  return fold.surface
}

/** In DSH's order: the errors of reading, then those of the later layers. */
function errorsFirst(ofReading: readonly Problem[], ofFolding: readonly Problem[]): Problem[] {
  return [...ofReading, ...ofFolding].sort((a, b) => Number(isError(b)) - Number(isError(a)))
}

function isError({ severity }: Problem): boolean {
  return severity === 'error'
}
