import { isAbsolute } from 'node:path'
import type { LogSource, ReadResult } from '../../log/codec/read.ts'
import type { Problem } from '../../log/problem.ts'
import { checkIdentity, checkSuffix } from '../../log/rules/places.ts'
import { type FoundHarm, Harms } from '../../repair/harms.ts'
import { checkLog } from '../../surface-fold/load.ts'
import { type LocatedLog, bindingName } from '../home/locate.ts'
import { surroundingsOf } from '../home/surroundings.ts'
import { type Opening, isRefusal } from './verdict.ts'

export interface ContentVerdict extends Opening {
  readonly format: number
  readonly eventCount: number
  /** Those of its name and place, those of loading and upgrading it, and its harms. */
  readonly problems: readonly FoundHarm[]
  readonly notes: readonly string[]
}

/** Judges `content` as if it lay where `log` does, in one pass over a stream. Throws as `checkLog` does. */
export async function verifyContent(
  log: LocatedLog,
  content: LogSource,
  salvage = false,
): Promise<ContentVerdict> {
  const harms = new Harms(surroundingsOf(log))
  const version = bindingName(log)?.version
  const loaded = await checkLog(content, {
    version,
    upgrade: true,
    salvage,
    observe: harms.observe,
  })
  const ofPlace = checkPlace(log, loaded)
  // A harm is judged by how the log ends. If only a part was read, keep just the ones that make DSH refuse it.
  const found = harms.finish().filter((harm) => !loaded.isPartial || isRefusal(harm))
  const isShutOut = ofPlace.length > 0 || found.some(isRefusal)
  const problems = [...ofPlace, ...loaded.problems, ...found]
  const { cwd } = loaded.header
  return {
    format: loaded.header.version,
    ok: !problems.some(({ severity }) => severity === 'error'),
    ...(loaded.upgrades !== undefined && { upgrades: loaded.upgrades && !isShutOut }),
    ...(harms.unknownTypes.size > 0 && { unknownTypes: [...harms.unknownTypes] }),
    ...(cwd !== undefined && !isAbsolute(cwd) && { windowsFolder: cwd }),
    eventCount: loaded.eventCount,
    problems: problems.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error')),
    notes: harms.notes,
  }
}

function checkPlace({ session }: LocatedLog, { header, encoding }: ReadResult): Problem[] {
  if (session?.root === undefined) return []
  // The stand-in for a lost header has no id, and says nothing about where the log belongs.
  const misplaced = header.id === '' ? [] : checkIdentity(header, session.root, session.folder)
  return [...checkSuffix(session.encoding, encoding), ...misplaced]
}
