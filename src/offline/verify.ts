import { formatOf } from '../log/formats.ts'
import { diagnose } from './diagnose.ts'
import { type LocatedLog, openLog } from './locate.ts'
import { type Verdict, unreadable } from './verdict.ts'

const PARTLY_CHECKED =
  'frames, header, rows, event shapes, the surface and the upgrade to v4; not every rule of the DSH that wrote it'

/** The verdict on one file, whatever else lies under its root. */
export async function verifyFile(log: LocatedLog): Promise<Verdict> {
  const { file } = log
  try {
    const found = await diagnose(log, await openLog(log))
    const { format, ok, eventCount } = found
    const problems = found.problems.length > 0 ? await (await import('./heal.ts')).tryRepair(log, found) : []
    const partly = !formatOf({ version: format }).writable && { checked: PARTLY_CHECKED }
    return { file, format, ok, events: ok ? eventCount : 0, problems, ...partly }
  } catch (error) {
    return unreadable(file, error)
  }
}
