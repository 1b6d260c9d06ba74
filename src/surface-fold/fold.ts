/** The one fold. Every command, the plugin and the test kit know a log through it. It loads nothing of Node. */
import { freeze } from 'immer'
import { type PackedRow, packedEventCount } from '../log/codec/packed-rows.ts'
import { decodeRow, encodeRows, parseRow } from '../log/codec/rows.ts'
import { type EventDraft, type SessionEvent, type SessionHeader, stamp } from '../log/events.ts'
import { type Format, formatOf } from '../log/formats.ts'
import { sameJson } from '../log/json.ts'
import { type Problem, fail, show, toProblem } from '../log/problem.ts'
import { admitRow } from '../log/rules/admission.ts'
import { closers } from '../log/rules/closers.ts'
import { Rule } from '../log/rules/ids.ts'
import type { Inbox } from '../log/rules/inbox.ts'
import type { Turns } from '../log/rules/turns.ts'
import { storedOf, withChanges } from '../log/shape.ts'
import { type TypedEvent, typed } from '../log/typed.ts'
import { salvageChange } from './change.ts'
import { LoadRules } from './load-rules.ts'
import { outlined } from './outline.ts'
import { SurfaceList } from './surface-list.ts'
import type { Surface, SurfaceChange, SurfaceNode, SurfaceView } from './surface.ts'

export interface FoldOptions {
  /** For a format before v4, also judge whether DSH 0.2 would upgrade the log. On unless it is false. */
  readonly upgrade?: boolean
  /** Keep no text on the surface, only what the load rules ask of a node. */
  readonly outline?: boolean
}

export interface Folded {
  /** It has a `surfaceOp` only if that took effect. A message that did not fit the surface reads as malformed. */
  readonly event: TypedEvent
  readonly change: SurfaceChange | undefined
}

/** A log's surface, open turn and problems, kept up to date an event at a time. */
export class Fold {
  readonly header: SessionHeader
  readonly format: Format
  #eventCount = 0
  #time: number
  #surface: Surface | undefined
  readonly #list = new SurfaceList()
  readonly #rules: LoadRules
  readonly #isOutline: boolean

  constructor(header: SessionHeader, events: Iterable<SessionEvent> = [], options: FoldOptions = {}) {
    this.header = header
    this.format = formatOf(header)
    this.#time = header.createdAt
    this.#rules = new LoadRules(header, { upgrade: options.upgrade ?? true })
    this.#isOutline = options.outline ?? false
    for (const event of events) this.accept(event)
  }

  /** Never throws. An event that breaks a rule is noted in `problems`, and has what effect it can. */
  accept(given: SessionEvent, line?: number): Folded {
    const event = storedOf(given)
    const change =
      this.#rules.accept(this.#list, event, line) ?? salvageChange(this.#list, event, this.format)
    this.#eventCount = event.seq + 1
    this.#time = event.time
    if (change) {
      this.#list.apply(this.#isOutline ? outlined(change) : change)
      this.#surface = undefined
    }
    return { event: change ? typed(event) : this.#withoutEffect(event), change }
  }

  /** Has the same effect as accepting each of the row's stream chunks, but costs far less. */
  acceptPacked(row: PackedRow, line: number): void {
    this.#rules.acceptPacked(row, line)
    this.#eventCount = row.seq0 + packedEventCount(row)
    this.#time = row.data.dt.reduce((time, gap) => time + gap, row.time0)
  }

  /** The seq of the next event. */
  get eventCount(): number {
    return this.#eventCount
  }

  /** What is open: a turn, a step, tool calls, a compaction. */
  get turns(): Turns {
    return this.#rules.turns
  }

  /** The messages that wait for the next turn or step. */
  get inbox(): Inbox {
    return this.#rules.inbox
  }

  /** A live view of the surface, which changes with each event. Unlike `surface`, getting it copies nothing. */
  get nodes(): SurfaceView & { toArray(): SurfaceNode[] } {
    return this.#list
  }

  /** The surface as it is now, frozen. After a change, it costs a copy of the list of nodes. */
  get surface(): Surface {
    return (this.#surface ??= publish(this.header.version, this.#list.toArray()))
  }

  /** The errors, of which the first is the one that DSH would report, and then what else stops the upgrade. */
  get problems(): Problem[] {
    return this.#rules.finish()
  }

  /** Nothing in the events so far stops DSH 0.2 from upgrading the log. */
  get upgrades(): boolean {
    return this.#rules.upgrades
  }

  /** The events with which DSH would end the open turn after a crash or in a fork; none if no turn is open. */
  closers(cause: 'interrupted' | 'forked' = 'interrupted'): SessionEvent[] {
    return closers(this.turns, this.#eventCount, this.#time, this.format, cause)
  }

  /**
   * The first rule that these events would break if they were appended now, taken through the codec and every load
   * rule. The log before them is not judged. The cost follows them alone, and the fold is left as it was.
   */
  checkAppend(drafts: readonly EventDraft[]): Problem | undefined {
    const rules = this.#rules.fork()
    const problemOfRow = this.#list.tryOut(() => {
      for (const [index, event] of stamp(drafts, this.#eventCount, this.#time).entries()) {
        const seq = this.#eventCount + index
        try {
          const change = rules.accept(this.#list, this.#reread(event, seq))
          if (change) this.#list.apply(change)
        } catch (error) {
          return toProblem(error, { seq })
        }
      }
      return undefined
    })
    // If the log already breaks a rule of the upgrade, copying the message that breaks it makes nothing worse.
    const isNew = ({ rule }: Problem): boolean => !this.problems.some((old) => old.rule === rule)
    return problemOfRow ?? rules.finish().find((problem) => problem.severity === 'error' || isNew(problem))
  }

  #reread(event: SessionEvent, seq: number): SessionEvent {
    if (event.seq !== seq)
      fail(Rule.seqOrder, `seq ${seq} should come next, but the event has seq ${show(event.seq)}`)
    const row = parseRow(encodeRows([event], this.format).join(''))
    if (this.format.checksRelationships) admitRow(row)
    const reread = decodeRow(row, this.format)
    return sameJson(reread.data, event.data)
      ? reread
      : fail(Rule.losslessJson, 'the data holds a value that JSON would change, such as undefined or NaN')
  }

  #withoutEffect(event: SessionEvent): TypedEvent {
    const { type, surfaceOp } = event
    if (this.format.surfaceRoles.has(type) || type === 'image/offload')
      return withChanges(event, { type: `malformed:${type}`, surfaceOp: undefined })
    return typed(surfaceOp === undefined ? event : withChanges(event, { surfaceOp: undefined }))
  }
}

/** The fold sets aside a message that does not fit the surface, such as an edit of a lost row. It still counts for what people see. */
export function asStored(event: TypedEvent): TypedEvent {
  return event.type.startsWith('malformed:') ? typed(storedOf(event)) : event
}

/** The first rule that `drafts` would break at the end of this log. To ask again and again, keep a `Fold`. */
export function checkAppend(
  log: { readonly header: SessionHeader; readonly events: Iterable<SessionEvent> },
  drafts: readonly EventDraft[],
): Problem | undefined {
  return new Fold(log.header, log.events).checkAppend(drafts)
}

/** Freezes nodes, their messages included, into a surface that can be handed out. */
export function publish(version: number, nodes: readonly SurfaceNode[]): Surface {
  return freeze({ version, nodes }, true)
}
