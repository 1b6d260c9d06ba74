/**
 * What an export is made of. Formats see nothing else of a log, and this is built from surface messages and titles
 * alone, so queued copies, commands' arguments, to-do lists and stream chunks cannot reach a file.
 */
import type { SessionEvent, SessionHeader } from '../../log/events.ts'
import { isCount, items, members } from '../../log/json.ts'
import { producerOf } from '../../log/messages.ts'
import { type Replacement, isTombstone } from '../../recall/replacements.ts'
import { PLUGIN_NAME, hasTranscript } from '../../recall/tombstone.ts'
import { Visibility } from '../../recall/visibility.ts'
import type { SurfaceChange, SurfaceNode } from '../../surface-fold/surface.ts'
import { type Change, changeOf } from '../history.ts'
import { type Said, saidIn } from '../parts.ts'

/** A node that was on the surface at some time. */
export interface Entry {
  readonly seq: number
  readonly time: number
  /** Entries that are on the surface together stand in the order of their origins. */
  readonly origin: number
  readonly role: Said['role']
  /** People see it now. An entry that is not visible was recalled, cut out or edited. */
  readonly visible: boolean
  /** Left out where it is not visible, unless recalled text was asked for. */
  readonly said?: Said
  /** The system prompt, or context that DSH sends again by itself. */
  readonly isBoilerplate: boolean
  /** Set if it took the place of other entries. A `rewrite` is a new version of one. */
  readonly replaces?: Replaced
  /** The seq of the entry that took its place. */
  readonly until?: number
  /** For each of its images that DSH stopped sending, by index among the parts, the seq at which it did. */
  readonly offloads: ReadonlyMap<number, number>
}

export interface Replaced {
  readonly kind: Change['kind'] | 'rewrite'
  readonly writer: string
  readonly count: number
  /** The seqs of the entries that a tombstone quotes to the model. Its own copy of their text is never used. */
  readonly carried: readonly number[]
}

export interface Conversation {
  readonly header: SessionHeader
  readonly title: string | null
  readonly includesRecalled: boolean
  /** In the order of the log. */
  readonly entries: readonly Entry[]
  /** The seqs of all events that changed what the model saw, ascending. */
  readonly moments: readonly number[]
}

interface Seen {
  readonly node: SurfaceNode
  readonly time: number
  readonly offloads: Map<number, number>
  replaces?: Replaced
  until?: number
}

/** Watches a log go by. What is visible is known only at its end. */
export class ConversationBuilder {
  readonly #visibility = new Visibility()
  readonly #seen = new Map<number, Seen>()
  readonly #titles: SessionEvent[] = []
  readonly #moments: number[] = []

  readonly observe = (event: SessionEvent, change: SurfaceChange | undefined): void => {
    // In a damaged log the fold may have to skip a tombstone. What it was meant to hide stays out all the same.
    this.#visibility.add(event)
    if (event.type === 'session/title') this.#titles.push(event)
    if (!change) return
    this.#moments.push(event.seq)
    if (change.kind === 'project') return change.nodes.forEach((node) => this.#noteOffloads(node, event.seq))

    const seen: Seen = { node: change.node, time: event.time, offloads: new Map() }
    this.#seen.set(event.seq, seen)
    const replacement = this.#visibility.replacements.get(event.seq)
    if (change.kind === 'append' || !replacement) return
    for (const { seq } of change.shadowed) (this.#seen.get(seq) as Seen).until = event.seq
    const { kind, writer } = changeOf(replacement) ?? { kind: 'rewrite', writer: 'dsh' }
    seen.replaces = { kind, writer, count: change.shadowed.length, carried: [] }
  }

  finish(header: SessionHeader, includesRecalled: boolean): Conversation {
    const entries = [...this.#seen.values()].map(({ node, ...seen }): Entry => {
      const { seq, origin, message } = node
      const replacement = this.#visibility.replacements.get(seq)
      const visible = this.#isVisible(seq, replacement)
      const said = saidIn(message)
      const mayTell =
        !hasTranscript(message) && (includesRecalled || (visible && !isForeignMarker(replacement)))
      return {
        ...seen,
        seq,
        origin,
        role: said.role,
        visible,
        isBoilerplate: isBoilerplate(node, said),
        ...(mayTell && { said }),
      }
    })
    return { header, title: this.#title(includesRecalled), includesRecalled, entries, moments: this.#moments }
  }

  /** A new version of a message goes with the message. */
  #isVisible(seq: number, replacement: Replacement | undefined): boolean {
    const isVersion = replacement?.kind === 'rewrite' || replacement?.kind === 'edit'
    return this.#visibility.isVisible(seq) && !(isVersion && this.#visibility.removerOf(replacement.first))
  }

  /** The newest title that was made of visible messages only. The user's own is made of none. */
  #title(includesRecalled: boolean): string | null {
    const isVisible = (seq: unknown): boolean => isCount(seq) && this.#visibility.isVisible(seq)
    const titles = this.#titles.map(({ data }) => members(data))
    const title = titles.findLast(
      ({ messageSeqs }) => includesRecalled || items(messageSeqs).every(isVisible),
    )?.title
    return typeof title === 'string' ? title : null
  }

  #noteOffloads({ seq, message }: SurfaceNode, at: number): void {
    const { offloads } = this.#seen.get(seq) as Seen
    for (const [index, part] of saidIn(message).parts.entries())
      if (part.type === 'attachment' && part.offloaded && !offloads.has(index)) offloads.set(index, at)
  }
}

/** Our own marker is a constant. Another plugin's may quote what it removed. */
function isForeignMarker(replacement: Replacement | undefined): boolean {
  if (!replacement || replacement.writer === PLUGIN_NAME) return false
  return isTombstone(replacement) || replacement.kind === 'cut'
}

function isBoilerplate(node: SurfaceNode, { role }: Said): boolean {
  return (
    role === 'system' ||
    ['runtime-context', 'agent-instructions', 'skill-catalog'].includes(producerOf(node.message))
  )
}
