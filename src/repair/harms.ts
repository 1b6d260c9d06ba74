import type { SessionEvent, SessionHeader } from '../log/events.ts'
import { NEWEST_VERSION, V4 } from '../log/formats.ts'
import { isHumanMessage, producerOf } from '../log/messages.ts'
import type { Problem } from '../log/problem.ts'
import type { LoadObserver } from '../surface-fold/load.ts'
import type { Harm, Sign, Surroundings, Watcher } from './harm.ts'
import { blankPrompt } from './harms/blank-prompt.ts'
import { callIds } from './harms/call-ids.ts'
import { callNames } from './harms/call-names.ts'
import { emptyReasoning } from './harms/empty-reasoning.ts'
import { endReason } from './harms/end-reason.ts'
import { failingTurns } from './harms/failing-turns.ts'
import { forgottenSubagent } from './harms/forgotten-subagent.ts'
import { idleRewrite } from './harms/idle-rewrite.ts'
import { inbox } from './harms/inbox.ts'
import { lostFolder } from './harms/lost-folder.ts'
import { lostImage } from './harms/lost-image.ts'
import { lostPreset } from './harms/lost-preset.ts'
import { lostSeed } from './harms/lost-seed.ts'
import { malformed } from './harms/malformed.ts'
import { markerFrames } from './harms/marker-frames.ts'
import { markers } from './harms/markers.ts'
import { newerEvent } from './harms/newer-event.ts'
import { noHead } from './harms/no-head.ts'
import { oldDescriptor } from './harms/old-descriptor.ts'
import { openCompaction } from './harms/open-compaction.ts'
import { openTurn } from './harms/open-turn.ts'
import { partedCall } from './harms/parted-call.ts'
import { ranges } from './harms/ranges.ts'
import { rowKeys } from './harms/row-keys.ts'
import { rowOrder } from './harms/row-order.ts'
import { strayReply } from './harms/stray-reply.ts'
import { stream } from './harms/stream.ts'
import { surrogate } from './harms/surrogate.ts'
import { title } from './harms/title.ts'
import { turnNumbers } from './harms/turn-numbers.ts'
import { twoWriters } from './harms/two-writers.ts'
import { unannouncedCall } from './harms/unannounced-call.ts'
import { unknownType } from './harms/unknown-type.ts'

/**
 * The remedies run in this order. They first settle which events there are, then what each one holds, then where it
 * stands, and last what it refers to.
 */
export const HARMS: readonly Harm[] = [
  lostSeed,
  rowOrder,
  twoWriters,
  rowKeys,
  unknownType,
  oldDescriptor,
  markerFrames,
  markers,
  callIds,
  callNames,
  endReason,
  malformed,
  unannouncedCall,
  idleRewrite,
  strayReply,
  openTurn,
  noHead,
  openCompaction,
  turnNumbers,
  ranges,
  inbox,
  title,
  blankPrompt,
  surrogate,
  emptyReasoning,
  stream,
  partedCall,
  lostImage,
  lostFolder,
  failingTurns,
  lostPreset,
  forgottenSubagent,
  newerEvent,
]

export interface FoundHarm extends Problem {
  /** A recall of the human message at this seq ends the harm. */
  readonly recall?: number
}

/** Watches `loadLog` go through a log for what no load rule reports. */
export class Harms {
  /** What is worth knowing and no harm. It is complete after `finish`. */
  readonly notes: string[] = []
  /** The types of event for which DSH 0.2.1 refuses a v4 log, and that a later DSH may know. */
  readonly unknownTypes = new Set<string>()
  readonly #around: Surroundings
  readonly #firstByRule = new Map<string, Sign>()
  /** The prompts that can still be recalled. That includes those that a compaction has summarised. */
  readonly #promptSeqs = new Set<number>()
  #watchers: Watcher[] = []
  #version = NEWEST_VERSION

  constructor(around: Surroundings = {}) {
    this.#around = around
  }

  /** For the `observe` option of `loadLog`. */
  readonly observe = (header: SessionHeader): LoadObserver => {
    this.#version = header.version
    this.#watchers = HARMS.flatMap(({ watch }) => watch?.(header, this.#report, this.#around) ?? [])
    return (event, change, line) => {
      if (event.type === 'assistant/chunk') return
      if (header.version === NEWEST_VERSION && isOfUnknownType(event)) this.unknownTypes.add(event.type)
      if (isHumanMessage(event)) this.#promptSeqs.add(event.seq)
      else if (change?.kind === 'replace' && producerOf(change.node.message) !== 'compact-checkpoint')
        for (const { seq } of change.shadowed) this.#promptSeqs.delete(seq)
      for (const watcher of this.#watchers) watcher.accept(event, change, line)
    }
  }

  /** A problem for each rule that is broken, at the first place that breaks it. */
  finish(): FoundHarm[] {
    for (const watcher of this.#watchers) watcher.finish?.()
    return [...this.#firstByRule.values()].map(({ weight, endedFrom = -1, ...sign }) => {
      const recall = [...this.#promptSeqs].findLast((seq) => seq <= endedFrom)
      const found = { ...sign, severity: 'warning', ...(recall !== undefined && { recall }) } as const
      if (weight !== 'refusal') return found
      return this.#version < NEWEST_VERSION ? { ...found, stage: 'upgrade' } : { ...found, severity: 'error' }
    })
  }

  readonly #report = (sign: Sign): void => {
    if (sign.weight === 'note') this.notes.push(sign.message)
    else if (!this.#firstByRule.has(sign.rule)) this.#firstByRule.set(sign.rule, sign)
  }
}

function isOfUnknownType({ type, ignorable }: SessionEvent): boolean {
  return !ignorable && !V4.knownTypes.has(type.replace(/^malformed:/, ''))
}
