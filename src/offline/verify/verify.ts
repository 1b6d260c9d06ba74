import { formatOf } from '../../log/formats.ts'
import { type ContentVerdict, verifyContent } from './verify-content.ts'
import { type LocatedLog, openLog } from '../home/locate.ts'
import { type Verdict, unreadable } from './verdict.ts'

const PARTLY_CHECKED = 'the upgrade to v4 in full, but not every rule of the DSH that wrote it'

/** The verdict on one file, whatever else lies under its root. */
export async function verifyFile(log: LocatedLog): Promise<Verdict> {
  const { file } = log
  try {
    const found = await verifyContent(log, await openLog(log))
    const { format, ok, upgrades, unknownTypes, windowsFolder, eventCount, notes } = found
    const canReadAgain = log.isFile || log.zip !== undefined
    const further = found.problems.length > 0 && canReadAgain ? await lookFurther(log, found) : undefined
    return {
      file,
      format,
      ok,
      ...(upgrades !== undefined && { upgrades }),
      ...(unknownTypes && { unknownTypes }),
      ...(windowsFolder !== undefined && { windowsFolder }),
      events: ok ? eventCount : 0,
      ...(further ?? { problems: found.problems }),
      ...(notes.length > 0 && { notes }),
      ...(!formatOf({ version: format }).writable && { checked: PARTLY_CHECKED }),
    }
  } catch (error) {
    return unreadable(file, error)
  }
}

/**
 * DSH stops at the first row that it cannot take. The problems after that row would also have to be fixed, so this
 * reads on and adds them.
 */
async function lookFurther(
  log: LocatedLog,
  found: ContentVerdict,
): Promise<Pick<Verdict, 'problems' | 'repairable'>> {
  const { tryRepair } = await import('../mend/repair-in-memory.ts')
  if (found.ok) {
    const { withDiagnosis } = await import('./stuck.ts')
    return tryRepair(log, { ...found, problems: await withDiagnosis(log, found.problems) })
  }
  const whole = await verifyContent(log, await openLog(log), true).catch(() => found)
  const said = new Set(found.problems.map(({ rule, line }) => `${rule} ${line}`))
  const further = whole.problems.filter(({ rule, line }) => !said.has(`${rule} ${line}`))
  return tryRepair(log, { ...whole, problems: [...found.problems, ...further] })
}
