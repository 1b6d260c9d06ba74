import type { Message, SessionHeader } from '../../log/events.ts'
import { messageOf, producerOf } from '../../log/messages.ts'
import type { EventData, TypedEvent } from '../../log/typed.ts'
import { type Replacement, isTombstone } from '../../recall/tree/replacements.ts'
import { hasTranscript, isCopy, isFilesLine, isOurs, originalId } from '../../recall/format/tombstone.ts'
import { Visibility } from '../../recall/tree/visibility.ts'
import { checkLog } from '../../surface-fold/load.ts'
import { type SurfaceChange, type SurfaceNode, derivesMessage } from '../../surface-fold/surface.ts'
import { type HomeOptions, type LocatedLog, locateLog, openLog } from '../home/locate.ts'
import { type Said, saidIn } from '../read/parts.ts'
import type { Reading } from '../read/reading.ts'
import {
  type Conversation,
  type Entry,
  type Replaced,
  type Stay,
  changeOf,
  isMarker,
} from './conversation.ts'
import { type Turn, addToTurn, startTurn } from './turns.ts'

export interface ConversationOptions extends HomeOptions {
  /** Without this, the result holds no text that was recalled, cut out or edited away. */
  readonly includeRecalled?: boolean
  /**
   * What to keep of a message, for a reader that wants only some. With it there are no stays, and a plain message of
   * which nothing is kept is no entry.
   */
  readonly keep?: (said: Said, event: TypedEvent) => Said | undefined
}

const BOILERPLATE = new Set(['runtime-context', 'agent-instructions', 'skill-catalog', 'time-context'])

export async function readConversation(
  name: string | LocatedLog,
  options: ConversationOptions,
): Promise<Reading & { readonly conversation: Conversation }> {
  const log = await locateLog(name, options)
  const reader = new ConversationReader(options)
  const { header, ok, problems } = await checkLog(await openLog(log), {
    salvage: true,
    skipStreams: true,
    observe: () => reader.observe,
  })
  return { log, ok, problems, conversation: reader.finish(header) }
}

/** What is visible is known only at the end of the log. */
interface Draft extends Omit<Entry, 'visible'> {
  /** `always` is for our own constant lines. Another plugin's marker may quote what it removed. */
  readonly told: 'always' | 'if-visible' | 'if-asked'
}

/** Watches a log go by. Without the fold's changes it gives no stays, and no counts of what was replaced. */
export class ConversationReader {
  readonly #options: ConversationOptions
  readonly #visibility = new Visibility()
  readonly #drafts: Draft[] = []
  readonly #turns: Turn[] = []
  readonly #stays = new Map<number, Stay>()
  readonly #offloads = new Map<number, Map<number, number>>()
  readonly #titles: EventData['session/title'][] = []
  /** The newest rewrite of a message, which is what a copy of it holds. */
  readonly #rewrites = new Map<number, number>()

  constructor(options: ConversationOptions) {
    this.#options = options
  }

  readonly observe = (event: TypedEvent, change?: SurfaceChange): void => {
    this.#visibility.add(event)
    if (event.type === 'turn/start') this.#turns.push(startTurn(event))
    const turn = this.#turns.at(-1)
    if (turn && !turn.end) addToTurn(turn, event)
    if (event.type === 'session/title') this.#titles.push(event.data)
    if (event.type === 'image/offload') this.#addOffloads(event.seq, event.data.targets)
    const message = event.surfaceOp && messageOf(event)
    const shadowed = change?.kind === 'replace' ? change.shadowed : []
    const original = this.#visibility.originalOf(event.seq)
    if (message && original === event.seq) this.#addEntry(event, message, shadowed)
    if (!change || change.kind === 'project' || this.#options.keep) return

    const { node } = change
    for (const { seq } of shadowed) (this.#stays.get(seq) as Stay).until = node.seq
    const entry = this.#rewrites.get(original) ?? original
    const from = (isCopy(event) && this.#visibility.copyProgress?.tombstone.seq) || node.seq
    this.#stays.set(node.seq, { entry, from, origin: node.origin, isSent: derivesMessage(node) })
  }

  finish(header: SessionHeader): Conversation {
    const visibility = this.#visibility
    const includesRecalled = this.#options.includeRecalled === true
    const entries = this.#drafts.map(({ told, said, ...draft }): Entry => {
      const isNotice = draft.kind === 'recall' || draft.kind === 'undo' || told === 'always'
      const visible = isNotice ? visibility.stands(draft.seq) : visibility.isVisible(draft.seq)
      const isTold = includesRecalled || told === 'always' || (visible && told === 'if-visible')
      return { ...draft, visible, ...(isTold && said && { said }) }
    })
    // The user's own title is made of no message.
    const title = this.#titles.findLast(
      ({ messageSeqs }) => includesRecalled || messageSeqs.every((seq) => visibility.isVisible(seq)),
    )
    return {
      header,
      title: title?.title ?? null,
      includesRecalled,
      entries,
      turns: this.#turns.filter(({ seq }) => !visibility.isOwn(seq)),
      stays: [...this.#stays.values()],
      offloads: this.#offloads,
      visibility,
    }
  }

  #addEntry(event: TypedEvent, message: Message, shadowed: readonly SurfaceNode[]): void {
    const { seq, time } = event
    const replacement = this.#visibility.replacementAt(seq)
    const whole = saidIn(message)
    const { keep = (said: Said) => said } = this.#options
    const said = hasTranscript(message) ? undefined : keep(whole, event)
    if (!said && !replacement) return
    const change = replacement && (changeOf(replacement) ?? { kind: 'rewrite' as const, writer: 'dsh' })
    if (replacement?.kind === 'rewrite') this.#rewrites.set(replacement.first, seq)
    const kind = change?.kind ?? 'message'
    const isOwn = isOurs(message) || this.#visibility.isOwn(seq)
    this.#drafts.push({
      seq,
      time,
      id: message.id,
      kind,
      role: whole.role,
      said,
      isBoilerplate:
        kind === 'message' && (isOwn || whole.role === 'system' || BOILERPLATE.has(producerOf(message))),
      told: isConstant(message) ? 'always' : isMarker({ kind }) ? 'if-asked' : 'if-visible',
      replaces: change && { writer: change.writer, count: shadowed.length, ...this.#stretchOf(replacement) },
    })
  }

  #stretchOf(replacement: Replacement): Pick<Replaced, 'first' | 'last'> {
    const { seq, kind, first, last, target, cited } = replacement
    if (isTombstone(replacement)) return { first: target, last: seq }
    const inner = cited
      .map((seq) => this.#visibility.replacementAt(seq))
      .find((cited) => cited?.kind === 'summary')
    return { first: kind === 'summary' && inner?.first === first ? inner.last + 1 : first, last }
  }

  #addOffloads(at: number, targets: EventData['image/offload']['targets']): void {
    for (const { seq, imageIndexes } of targets) {
      const entry = this.#stays.get(seq)?.entry ?? seq
      const known = this.#offloads.get(entry) ?? new Map<number, number>()
      for (const index of imageIndexes) known.set(index, at)
      this.#offloads.set(entry, known)
    }
  }
}

/** A copy may have our source too, but it holds someone else's text. */
function isConstant(message: Message): boolean {
  return isFilesLine(message) || (isOurs(message) && originalId(message.id) === message.id)
}
