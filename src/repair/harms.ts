import type { SessionHeader } from '../log/events.ts'
import type { Problem } from '../log/problem.ts'
import type { LoadObserver } from '../surface-fold/load.ts'
import type { Harm, Sign, Watcher } from './harm.ts'
import { blankPrompt } from './harms/blank-prompt.ts'
import { markerFrames } from './harms/marker-frames.ts'
import { markers } from './harms/markers.ts'
import { nextLoad } from './harms/next-load.ts'
import { partedCall } from './harms/parted-call.ts'
import { strayReply } from './harms/stray-reply.ts'
import { surrogate } from './harms/surrogate.ts'
import { turnNumbers } from './harms/turn-numbers.ts'
import { twoWriters } from './harms/two-writers.ts'
import { unknownType } from './harms/unknown-type.ts'

/** In the order of their healing. */
export const HARMS: readonly Harm[] = [
  twoWriters,
  unknownType,
  markerFrames,
  markers,
  strayReply,
  turnNumbers,
  blankPrompt,
  surrogate,
  partedCall,
  nextLoad,
]

/** Watches `loadLog` go through a log for what no load rule reports. */
export class Harms {
  readonly #firstByRule = new Map<string, Problem>()
  #watchers: Watcher[] = []

  /** For the `observe` option of `loadLog`. */
  readonly observe = (header: SessionHeader): LoadObserver => {
    this.#watchers = HARMS.flatMap(({ watch }) => watch?.(header, this.#report) ?? [])
    return (event, change, line) => {
      for (const watcher of this.#watchers) watcher.accept(event, change, line)
    }
  }

  /** A warning for each rule that is broken, at the first place that breaks it. */
  finish(): Problem[] {
    for (const watcher of this.#watchers) watcher.finish?.()
    return [...this.#firstByRule.values()]
  }

  readonly #report = (sign: Sign): void => {
    if (!this.#firstByRule.has(sign.rule)) this.#firstByRule.set(sign.rule, { ...sign, severity: 'warning' })
  }
}
