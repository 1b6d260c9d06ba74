import { formatOf } from '../log/formats.ts'
import type { Problem } from '../log/problem.ts'
import type { ReadResult } from '../log/read.ts'
import { checkIdentity, checkSuffix } from '../log/rules/places.ts'
import { loadLog } from '../surface-fold/load.ts'
import { type LocatedLog, openLog } from './locate.ts'
import { type Verdict, refusedFor, unreadable } from './verdict.ts'

const PARTLY_CHECKED =
  'frames, header, rows, event shapes and the surface; not the nesting of turns, nor the upgrade'

/** The verdict on one file, whatever else lies under its root. */
export async function verifyFile(log: LocatedLog): Promise<Verdict> {
  const { file, session } = log
  try {
    const version = session?.root === undefined ? undefined : session.version
    const loaded = await loadLog(await openLog(log), { version })
    const { header, ok, eventCount, problems } = loaded
    const partly = !formatOf(header).writable && { checked: PARTLY_CHECKED }
    const verdict = { file, format: header.version, ok, events: ok ? eventCount : 0, problems, ...partly }
    return refusedFor(checkPlace(log, loaded), verdict)
  } catch (error) {
    return unreadable(file, error)
  }
}

function checkPlace({ file, session }: LocatedLog, { header, encoding }: ReadResult): Problem[] {
  if (session?.root === undefined) return []
  return [...checkSuffix(file, encoding), ...checkIdentity(header, session.root, session.folder)]
}
