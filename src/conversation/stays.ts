/** When the model had each message. The exported page draws "What the model saw" from this. */
import { messageOf } from '../log/messages.ts'
import type { TypedEvent } from '../log/typed.ts'
import { bodyOf, omissionsOf } from '../recall/format/dropped-content.ts'
import { isCopy } from '../recall/format/tombstone.ts'
import type { Visibility } from '../recall/tree/visibility.ts'
import { type SurfaceChange, derivesMessage } from '../surface-fold/surface.ts'

/** A stretch of the log during which an entry was on the surface. An entry that an undo gave back has several. */
export interface Stay {
  /** The seq of the entry. */
  readonly entry: number
  readonly from: number
  /** Absent if it is still there. */
  until?: number
  /** Sorting the stays of one moment by this gives the order of the model's history. */
  readonly origin: number
  /** False for an empty message, which DSH does not send. */
  readonly isSent: boolean
  /** What was dropped of the message during this stay: `output`, or the numbers of attachments, such as `0,2`. */
  readonly omits?: string
}

/** For the seq of an entry and the index of one of its images: the seq at which DSH stopped sending that image. */
export type Offloads = ReadonlyMap<number, ReadonlyMap<number, number>>

export class Stays {
  readonly offloads = new Map<number, Map<number, number>>()
  readonly #visibility: Visibility
  /** By the seq of the node. */
  readonly #stays = new Map<number, Stay>()
  /** For a message that DSH has rewritten, the seq of the newest version. A later copy holds that version. */
  readonly #rewrites = new Map<number, number>()

  constructor(visibility: Visibility) {
    this.#visibility = visibility
  }

  get all(): Stay[] {
    return [...this.#stays.values()]
  }

  add(event: TypedEvent, change: SurfaceChange): void {
    if (event.type === 'image/offload')
      for (const { seq, imageIndexes } of event.data.targets) this.#offload(seq, imageIndexes, event.seq)
    if (change.kind === 'project') return

    const { node } = change
    for (const { seq } of change.kind === 'replace' ? change.shadowed : [])
      (this.#stays.get(seq) as Stay).until = node.seq
    const replacement = this.#visibility.replacementAt(node.seq)
    if (replacement?.kind === 'rewrite') this.#rewrites.set(replacement.first, node.seq)
    const original = this.#visibility.originalOf(node.seq)
    const entry = this.#rewrites.get(original) ?? original
    // People take a tombstone and the copies after it for one step, so the copies start when it does.
    const from = (isCopy(event) && this.#visibility.copyProgress?.tombstone.seq) || node.seq
    const message = messageOf(event)
    const omits = message && omissionsOf(bodyOf(message))
    const isSent = derivesMessage(node)
    this.#stays.set(node.seq, { entry, from, origin: node.origin, isSent, ...(omits && { omits }) })
  }

  #offload(nodeSeq: number, imageIndexes: readonly number[], at: number): void {
    const entry = this.#stays.get(nodeSeq)?.entry ?? nodeSeq
    const known = this.offloads.get(entry) ?? new Map<number, number>()
    for (const index of imageIndexes) known.set(index, at)
    this.offloads.set(entry, known)
  }
}
