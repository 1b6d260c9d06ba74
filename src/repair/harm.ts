import type { SessionEvent, SessionHeader } from '../log/events.ts'
import type { Format } from '../log/formats.ts'
import type { JsonObject } from '../log/json.ts'
import type { Place, Problem } from '../log/problem.ts'
import type { TypedEvent } from '../log/typed.ts'
import type { SurfaceChange } from '../surface-fold/surface.ts'

/** One kind of harm to a log: how it shows, and how it is repaired. Each has a file in `harms/`. */
export interface Harm {
  /** Absent if a load rule already reports it. */
  readonly watch?: Watch
  /** Absent if only the log's owner can decide what to do. */
  readonly remedy?: Remedy
}

/** A v4 event of a type that we do not know may be a later DSH's, and sound. It is changed only on one of these words. */
export interface ForeignTypes {
  /** The types that the user knows to be a plugin's. */
  readonly foreignTypes?: readonly string[]
  /** The user's own DSH has refused this log, so every type that we do not know is taken for a plugin's. */
  readonly dshRefused?: boolean
}

/** What the user and the rest of a home say about a log. A lone file has none of it. */
export interface Surroundings extends ForeignTypes {
  /** Whether the home declares this agent preset, keeps it only where DSH 0.1 looks, or knows nothing of it. */
  readonly preset?: (id: string) => 'declared' | 'legacy' | 'absent'
  /** Whether the home's store holds this image, whole. */
  readonly hasImage?: (attachmentId: string | undefined) => boolean
  /** Whether this is a path of the system that holds the home, and nothing is there. */
  readonly isGone?: (path: string) => boolean
  /** The descriptors of the session's subagents, by id. */
  readonly subagents?: ReadonlyMap<string, JsonObject>
  /** For a fork that has lost events: those of its parent, in the fork's format. */
  readonly parent?: readonly SessionEvent[]
}

/** Sees a log go by once, so it keeps as little as it can. */
export type Watch = (header: SessionHeader, report: (sign: Sign) => void, around: Surroundings) => Watcher

export interface Watcher {
  accept(event: TypedEvent, change: SurfaceChange | undefined, line: number): void
  finish?(): void
}

export interface Sign extends Place {
  readonly rule: string
  readonly message: string
  /** By default the session goes on, but harmed. A `note` is worth knowing, and no harm. */
  readonly weight?: 'refusal' | 'note'
  /** A recall of the turn that holds this seq would end the harm. */
  readonly endedFrom?: number
}

/**
 * Gives the events in their new order, each with the seq that it had, or `ADDED`; the plan renumbers them. It notes
 * each change, and its result counts only if it has noted one. It throws a `LogError` rather than guess.
 */
export type Remedy = (log: HarmedLog, note: (fix: Fix) => void) => readonly SessionEvent[] | WholeLog

/** A whole log in memory, stream chunks included. */
export interface WholeLog {
  readonly header: SessionHeader
  readonly events: readonly SessionEvent[]
}

/** No event in it has been checked. */
export interface HarmedLog extends WholeLog {
  readonly format: Format
  readonly around: Surroundings
  /** What the load rules find, those of the upgrade included. The first call folds the log. */
  problems(): readonly Problem[]
}

/** One change that a repair makes. Kinds are stable, and docs/repair.md lists them; messages are for people. */
export interface Fix extends Place {
  readonly kind: string
  readonly message: string
}
