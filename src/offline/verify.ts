import { formatOf } from '../log/formats.ts'
import { type Problem, toProblem } from '../log/problem.ts'
import { loadLog } from '../surface-fold/load.ts'
import { type HomeOptions, type LocatedLog, locateLog, openLog } from './locate.ts'

/** Would DSH open this log? */
export interface Verdict {
  readonly file: string
  /** The log's format version; null if its header cannot be read. */
  readonly format: number | null
  /** DSH's verdict. If it is false, the first problem is the one that DSH reports. */
  readonly ok: boolean
  /** How many events DSH keeps, which is none of a log that it refuses. */
  readonly events: number
  readonly problems: readonly Problem[]
  /** For formats v1 to v3, whose verdict is partial: what it rests on. */
  readonly checked?: string
}

const PARTLY_CHECKED =
  'frames, header, rows, event shapes and the surface; not the nesting of turns, nor the upgrade'

/** Runs DSH's whole load path over one log, in a stream. A file that is no log at all gets a verdict too. */
export async function verifyLog(name: string | LocatedLog, options: HomeOptions = {}): Promise<Verdict> {
  let file = typeof name === 'string' ? name : name.file
  try {
    const log = await locateLog(name, options)
    file = log.file
    const version = log.session?.root === undefined ? undefined : log.session.version
    const { header, ok, eventCount, problems } = await loadLog(await openLog(log), { version })
    const partly = !formatOf(header).writable && { checked: PARTLY_CHECKED }
    return { file, format: header.version, ok, events: ok ? eventCount : 0, problems, ...partly }
  } catch (error) {
    return unreadable(file, error)
  }
}

/** The verdict on a file whose reading threw a `LogError`. Any other error is thrown again. */
export function unreadable(file: string, error: unknown): Verdict {
  return { file, format: null, ok: false, events: 0, problems: [toProblem(error)] }
}
