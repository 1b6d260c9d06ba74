/** DSH lets a plugin append an event of any type, but refuses to load a log with a type that it does not know. */
import { NEWEST_VERSION } from '../../log/formats.ts'
import { show } from '../../log/problem.ts'
import { cleared } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

/** The first releases' name for `compaction/`. The upgrade still takes it, and DSH 0.1 does not. */
const OLD_PREFIX = /^compact\/(?=(?:start|summary|end|prune)$)/

const remedy: Remedy = ({ events, format, around }, note) =>
  events.map((event) => {
    const { type, seq, ignorable, surfaceOp } = event
    // An unknown event that changes the surface is left alone: ignoring it would change what the model sees.
    if (format.knownTypes.has(type) || surfaceOp !== undefined) return event
    const fix = (message: string): void => note({ kind: 'foreign-type', seq, message })
    if (format.version === 0 && OLD_PREFIX.test(type)) {
      fix(`give ${type} its present name`)
      return { ...event, type: type.replace(OLD_PREFIX, 'compaction/') }
    }
    if (format.version < 3) {
      fix(`clear the event of the type ${show(type)}, which the upgrade refuses even as ignorable`)
      return cleared(event)
    }
    // DSH adds types to its newest format without a new version.
    if (format.version === NEWEST_VERSION && !around.dshRefused && !around.foreignTypes?.includes(type))
      return event
    if (!ignorable) fix(`mark the event of the unknown type ${show(type)} as ignorable`)
    return { ...event, ignorable: true }
  })

export const unknownType: Harm = { remedy }
