/** The whole load path: would DSH open this log, and what would the model see? */
import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { formatOf } from '../log/formats.ts'
import { decodeHeader, encodeHeader } from '../log/codec/header.ts'
import { LogError, type Problem } from '../log/problem.ts'
import { type LogSource, type ReadOptions, type ReadResult, readLog } from '../log/codec/read.ts'
import { type EventListener, RowScanner } from '../log/codec/row-scanner.ts'
import { encodeRows } from '../log/codec/rows.ts'
import { publish } from './fold.ts'
import { LoadRules } from './load-rules.ts'
import { outlined } from './outline.ts'
import { SurfaceList } from './surface-list.ts'
import type { Surface, SurfaceChange } from './surface.ts'

/** Sees each event in order, with what it did to the surface. */
export type LoadObserver = (event: SessionEvent, change: SurfaceChange | undefined, line: number) => void

export interface LoadOptions extends ReadOptions {
  /** Give the surface as it was just after this seq. The whole log is still checked. */
  readonly at?: number
  /** Events are not kept, so whoever needs more than the surface watches them go by. */
  readonly observe?: (header: SessionHeader) => LoadObserver
}

export interface CheckedLog extends ReadResult {
  /** DSH's verdict. If it is false, the first problem is the one that DSH reports. */
  readonly ok: boolean
}

export interface LoadedLog extends CheckedLog {
  /** Frozen when it is first asked for. */
  readonly surface: Surface
}

/** Reads a log in a stream. Throws a `LogError` only if it has no header that we can read or is past a limit. */
export async function loadLog(source: LogSource, options: LoadOptions = {}): Promise<LoadedLog> {
  const { checked, replay } = await replayFrom(source, options)
  let surface: Surface | undefined
  return {
    ...checked,
    get surface() {
      return (surface ??= replay.surface())
    },
  }
}

/** As `loadLog`, in far less memory: there is no surface, and an observer gets shadowed nodes without their text. */
export async function checkLog(
  source: LogSource,
  options: Omit<LoadOptions, 'at'> = {},
): Promise<CheckedLog> {
  return (await replayFrom(source, { ...options, keep: outlined })).checked
}

interface ReplayOptions extends LoadOptions {
  readonly keep?: (change: SurfaceChange) => SurfaceChange
}

async function replayFrom(
  source: LogSource,
  options: ReplayOptions,
): Promise<{ checked: CheckedLog; replay: Replay }> {
  let replay!: Replay
  const read = await readLog(source, (header) => (replay = new Replay(header, options)).accept, {
    unpack: false,
    ...options,
  })
  const problems = replay.verdict(read.problems)
  return { checked: { ...read, problems, ok: problems[0]?.severity !== 'error' }, replay }
}

/**
 * What a restart does to events in memory: encode → JSON → validate → rebuild. Throws a `LogError` with the
 * first rule that they break, also where DSH would open the log but drop its tail.
 */
export function rebuild(header: SessionHeader, events: readonly SessionEvent[]): Surface {
  const stored = decodeHeader(encodeHeader(header))
  const replay = new Replay(stored, {})
  const rows = new RowScanner(stored, {}, replay.accept)
  encodeRows(events, formatOf(stored)).forEach((row, index) => rows.scan(row, index + 2))
  rows.commit()
  const [problem] = replay.verdict(rows.finish())
  if (problem) throw LogError.from(problem)
  return replay.surface()
}

class Replay {
  readonly #version: number
  readonly #at: number
  readonly #keep: ReplayOptions['keep']
  readonly #list = new SurfaceList()
  readonly #rules: LoadRules
  readonly #observer: LoadObserver | undefined
  #surfaceAt: Surface | undefined

  constructor(header: SessionHeader, { at = Infinity, observe, keep }: ReplayOptions) {
    this.#version = header.version
    this.#at = at
    this.#keep = keep
    this.#rules = new LoadRules(header)
    this.#observer = observe?.(header)
  }

  readonly accept: EventListener = (event, line) => {
    if (event.seq > this.#at) this.#surfaceAt ??= this.surface()
    const change = this.#rules.accept(this.#list, event, line)
    if (change) this.#list.apply(this.#keep?.(change) ?? change)
    this.#observer?.(event, change, line)
  }

  surface(): Surface {
    return this.#surfaceAt ?? publish(this.#version, this.#list.toArray())
  }

  /** Errors come first, in DSH's order: those of reading, then those of the later layers. */
  verdict(ofReading: readonly Problem[]): Problem[] {
    const problems = [...ofReading, ...this.#rules.finish()]
    return problems.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'))
  }
}
