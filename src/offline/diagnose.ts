import type { Problem } from '../log/problem.ts'
import type { LogSource, ReadResult } from '../log/codec/read.ts'
import { checkIdentity, checkSuffix } from '../log/rules/places.ts'
import { Harms } from '../repair/harms.ts'
import { checkLog } from '../surface-fold/load.ts'
import { type LocatedLog, bindingName } from './locate.ts'

export interface Diagnosis {
  readonly format: number
  /** DSH's verdict. */
  readonly ok: boolean
  readonly eventCount: number
  /** Those of its name and place, those of loading and, if it loads, its harms. */
  readonly problems: readonly Problem[]
}

/** Judges `content` as if it lay where `log` does, in one pass over a stream. Throws as `checkLog` does. */
export async function diagnose(log: LocatedLog, content: LogSource): Promise<Diagnosis> {
  const harms = new Harms()
  const loaded = await checkLog(content, { version: bindingName(log)?.version, observe: harms.observe })
  const ofPlace = checkPlace(log, loaded)
  return {
    format: loaded.header.version,
    ok: loaded.ok && ofPlace.length === 0,
    eventCount: loaded.eventCount,
    problems: [...ofPlace, ...loaded.problems, ...(loaded.ok ? harms.finish() : [])],
  }
}

function checkPlace({ session }: LocatedLog, { header, encoding }: ReadResult): Problem[] {
  if (session?.root === undefined) return []
  return [...checkSuffix(session.encoding, encoding), ...checkIdentity(header, session.root, session.folder)]
}
