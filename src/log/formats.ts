import { knownTypes, surfaceRoles } from './event-types.ts'
import type { EventDraft, MessageSource, SurfaceOp } from './events.ts'
import { isCount, isObject } from './json.ts'
import { fail, show } from './problem.ts'
import { Rule } from './rules/ids.ts'

export const NEWEST_VERSION = 4

/**
 * How one version of the log differs from the others. Code should test these fields and not the version number. Only
 * the rules of the upgrade do otherwise.
 */
export interface Format {
  readonly version: number
  /** A DSH that we support writes this format, so we give its verdict and may append. Every format can be encoded. */
  readonly writable: boolean
  /** The loader runs the admission (A) and relationship (R) layers. */
  readonly checksRelationships: boolean
  /** The system prompt is a message on the surface. Earlier, it is part of the request. */
  readonly hasSystemMessages: boolean
  /** A writer holds `session.lock`. */
  readonly hasLock: boolean
  /** What the header's `origin` may be. */
  readonly origins: readonly string[]
  readonly knownTypes: ReadonlySet<string>
  readonly surfaceRoles: ReadonlyMap<string, string>
  readonly rangeKeys: readonly ['start', 'end'] | readonly ['startSeq', 'endSeq']
  /** Stream chunks are events, packed into rows on disk. Later, a reply holds its own `stream`. */
  readonly hasChunkEvents: boolean
  /** A fork has `isSeeded` and an inherited marker. Earlier, the header has `seedLength`. */
  readonly marksSeed: boolean
  /** A tool result is a user message around one `tool-result` block. Later, it has a role of its own. */
  readonly wrapsToolResults: boolean
  /** A plugin's messages have the source kind `plugin` and its name beside that. Later, the kind is the name. */
  readonly hasPluginKind: boolean
}

const FORMATS = Array.from({ length: NEWEST_VERSION + 1 }, (_, version): Format => ({
  version,
  writable: version === 0 || version >= 3,
  checksRelationships: version >= 4,
  hasSystemMessages: version >= 3,
  hasLock: version >= 2,
  origins: version < 4 ? ['subagent'] : ['subagent', 'side'],
  knownTypes: knownTypes(version),
  surfaceRoles: surfaceRoles(version),
  rangeKeys: version < 3 ? ['start', 'end'] : ['startSeq', 'endSeq'],
  hasChunkEvents: version < 2,
  marksSeed: version >= 2,
  wrapsToolResults: version < 4,
  hasPluginKind: version < 4,
}))

/** Throws F1 for a version that we do not read. */
export function formatOf({ version }: { readonly version: number }): Format {
  const format = FORMATS[version]
  if (format) return format
  const age = version > NEWEST_VERSION ? 'comes from a newer DSH' : 'is unknown'
  return fail(
    Rule.knownFormat,
    `log format v${show(version)} ${age}; dsh-recall-kit reads v0 to v${NEWEST_VERSION}`,
  )
}

/** The format that DSH 0.2 upgrades every log to. */
export const V4 = formatOf({ version: NEWEST_VERSION })

/** The first and last node of a stretch of the surface. Seqs along the surface need not ascend. */
export interface NodeRange {
  readonly start: number
  readonly end: number
}

export function replaceOp(format: Format, { start, end }: NodeRange): SurfaceOp {
  return format.rangeKeys[0] === 'start'
    ? { op: 'replace', start, end }
    : { op: 'replace', startSeq: start, endSeq: end }
}

/** The range that an event replaces, in whichever format it is; undefined if it replaces nothing. */
export function replacedRange(event: EventDraft): NodeRange | undefined {
  const op: unknown = event.surfaceOp
  if (!isObject(op)) return undefined
  const start = op.startSeq ?? op.start
  const end = op.endSeq ?? op.end
  return isCount(start) && isCount(end) ? { start, end } : undefined
}

/** A plugin's source, in the shape that DSH's upgrade turns into the next format's. */
export function pluginSource(format: Format, plugin: string): MessageSource {
  return format.hasPluginKind ? { kind: 'plugin', plugin } : { kind: `plugin:${plugin}` }
}
