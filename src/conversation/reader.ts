/** Makes a `Conversation` of a log's events. This is the one place that decides whose text a reader gets. */
import type { Message, SessionHeader } from '../log/events.ts'
import { producerOf } from '../log/messages.ts'
import { type EventOf, type TypedEvent, messageIn } from '../log/typed.ts'
import { type DropRecord, isDropMark, readRecord } from '../recall/format/drop-record.ts'
import { bodyOf, isAttachment, withBody, withoutDropped } from '../recall/format/dropped-content.ts'
import { hasTranscript, isFilesLine, isOurs, originalId } from '../recall/format/tombstone.ts'
import { asTask } from '../recall/tree/prompts.ts'
import { type Replacement, isTombstone } from '../recall/tree/replacements.ts'
import { Visibility } from '../recall/tree/visibility.ts'
import type { SurfaceChange } from '../surface-fold/surface.ts'
import {
  type Conversation,
  type DroppedPart,
  type Entry,
  type Replaced,
  changeOf,
  isMarker,
} from './conversation.ts'
import { type Said, saidIn } from './parts.ts'
import { Stays } from './stays.ts'
import { titleAmong } from './title.ts'
import { TurnRecorder } from './turns.ts'

export interface ReaderOptions {
  /** Without this, the result holds no text that was recalled, dropped, cut out or edited away. */
  readonly includeRecalled?: boolean
  /**
   * Chooses what to keep of each message, so that a reader that needs little uses little memory. A plain message
   * of which nothing is kept gets no entry. With this option there are no stays.
   */
  readonly keep?: (event: TypedEvent, message: Message) => Said | undefined
  /** Like `keep`, but it is asked again about what is left of a message if a part of that is dropped. */
  readonly shorten?: (said: Said) => Said | undefined
}

/** An entry before the end of the log, which is when we learn whether it is visible. */
interface Draft extends Omit<Entry, 'visible'> {
  /**
   * When its text may be shown. Our own constant lines are always safe. Another plugin's marker may quote what it
   * removed, so it is shown only to a reader that asks for recalled text.
   */
  readonly shown: 'always' | 'if-visible' | 'if-asked'
  /** Enough of the message to work out what is left of it after a drop. */
  readonly droppable?: Message
}

const BOILERPLATE = new Set(['runtime-context', 'agent-instructions', 'skill-catalog', 'time-context'])

export class ConversationReader {
  readonly #header: SessionHeader
  readonly #options: ReaderOptions
  readonly #visibility: Visibility
  readonly #ownsVisibility: boolean
  readonly #stays: Stays
  readonly #turns: TurnRecorder
  readonly #drafts: Draft[] = []
  readonly #titles: EventOf<'session/title'>[] = []
  /** The event before this one, if it announced a replacement. */
  #prune: EventOf<'compaction/prune'> | undefined
  /** Messages whose replacement was announced, but is in a row that damage has lost. It may have been a recall. */
  readonly #doubtfulSeqs = new Set<number>()

  /** To read only some of a log's events, pass the visibility of the whole log as `ofWholeLog`. */
  constructor(header: SessionHeader, options: ReaderOptions = {}, ofWholeLog?: Visibility) {
    this.#header = header
    this.#options = options
    this.#visibility = ofWholeLog ?? new Visibility()
    this.#ownsVisibility = !ofWholeLog
    this.#stays = new Stays(this.#visibility)
    this.#turns = new TurnRecorder(header)
  }

  /** Takes the next event. Without the fold's `change` there are no stays, and no counts of what was replaced. */
  add(event: TypedEvent, change?: SurfaceChange): void {
    if (this.#ownsVisibility) this.#visibility.addTyped(event)
    if (this.#ownsVisibility && this.#prune && event.seq > this.#prune.seq + 1)
      for (const seq of this.#prune.data.shadowedSeqs)
        this.#doubtfulSeqs.add(this.#visibility.originalOf(seq))
    this.#prune = event.type === 'compaction/prune' ? event : undefined
    this.#turns.add(event)
    if (change && !this.#options.keep) this.#stays.add(event, change)
    if (event.type === 'session/title') this.#titles.push(event)
    const task = asTask(event)
    const shown = task && this.#visibility.promptOver(event.seq)?.seq === event.seq ? task : event
    const message = shown.surfaceOp && messageIn(shown)
    if (message && this.#visibility.originalOf(event.seq) === event.seq)
      this.#addEntry(shown, message, change?.kind === 'replace' ? change.shadowed.length : 0)
  }

  finish(): Conversation {
    const visibility = this.#visibility
    const includesRecalled = this.#options.includeRecalled === true
    const entries = this.#drafts.map((draft) => this.#settle(draft, includesRecalled))
    const sureTitles = this.#titles.filter(
      ({ data }) => !data.messageSeqs.some((seq) => this.#doubtfulSeqs.has(seq)),
    )
    return {
      header: this.#header,
      title: includesRecalled
        ? (this.#titles.at(-1)?.data.title ?? null)
        : titleAmong(sureTitles, visibility),
      includesRecalled,
      entries,
      ...this.#turns.finish(visibility),
      stays: this.#stays.all,
      offloads: this.#stays.offloads,
      visibility,
    }
  }

  #settle({ shown, said: whole, droppable, ...draft }: Draft, includesRecalled: boolean): Entry {
    const visibility = this.#visibility
    const visible = this.#isVisible(draft, shown)
    const dropped = droppable && visibility.drops.ofMessage(visibility.extentOf(draft.seq).first)
    const said =
      dropped && !includesRecalled
        ? this.#shorten(saidIn(withBody(droppable, withoutDropped(bodyOf(droppable), dropped))))
        : whole
    const isSure = visible && !this.#doubtfulSeqs.has(draft.seq) && !visibility.summarisesChanged(draft.seq)
    const isShown = includesRecalled || shown === 'always' || (isSure && shown === 'if-visible')
    return { ...draft, visible, ...(isShown && said && { said }), ...(dropped && { dropped }) }
  }

  #isVisible({ seq, kind, parts }: Pick<Draft, 'seq' | 'kind' | 'parts'>, shown: Draft['shown']): boolean {
    const visibility = this.#visibility
    const keepsTurnOut = (part: DroppedPart): boolean =>
      part.kind === 'turn' && visibility.removerOf(part.seq)?.seq === seq
    if (parts) return parts.some(keepsTurnOut)
    // DSH's page hides the rows of tombstones. A reader shows a notice in their place while they are in force.
    const isNotice = kind === 'recall' || kind === 'undo' || shown === 'always'
    return isNotice ? visibility.stands(seq) : visibility.isVisible(seq)
  }

  #shorten(said: Said | undefined): Said | undefined {
    const { shorten } = this.#options
    return said && shorten ? shorten(said) : said
  }

  #addEntry(event: TypedEvent, message: Message, replacedCount: number): void {
    const { seq, time } = event
    const { keep } = this.#options
    const found = this.#visibility.replacementAt(seq)
    // The record stands for the whole write of a drop. The replacements after it only carry it out.
    const replacement = found?.kind === 'restatement' ? undefined : found
    const kept = hasTranscript(message) ? undefined : keep ? keep(event, message) : saidIn(message)
    const said = this.#shorten(kept)
    if (!said && !replacement) return
    const { role } = said ?? saidIn(message)
    const change = replacement && (changeOf(replacement) ?? { kind: 'rewrite' as const, writer: 'dsh' })
    const parts = change?.kind === 'drop' ? this.#partsOf(readRecord(message)) : undefined
    const kind = parts?.every(({ dropped }) => !dropped) ? 'put-back' : (change?.kind ?? 'message')
    const isOwn = isOurs(message) || this.#visibility.isOwn(seq)
    this.#drafts.push({
      seq,
      time,
      id: message.id,
      kind,
      role,
      said,
      isBoilerplate:
        kind === 'message' && (isOwn || role === 'system' || BOILERPLATE.has(producerOf(message))),
      shown: isConstant(message) ? 'always' : isMarker({ kind }) ? 'if-asked' : 'if-visible',
      replaces: change && { writer: change.writer, count: replacedCount, ...this.#extentOf(replacement) },
      ...(parts && { parts }),
      droppable:
        said && ['message', 'rewrite', 'edit'].includes(kind) ? droppableOf(message, role) : undefined,
    })
  }

  #partsOf(record: DropRecord | undefined): DroppedPart[] {
    return (record?.changes ?? []).flatMap(({ messageId, ...change }): DroppedPart | [] => {
      const seq = this.#visibility.seqOfMessage(messageId)
      if (seq === undefined) return []
      const whole = this.#visibility.promptOver(seq)?.seq === seq ? 'turn' : 'output'
      return { kind: change.attachment === undefined ? whole : 'attachment', seq, ...change }
    })
  }

  #extentOf(replacement: Replacement): Pick<Replaced, 'first' | 'last'> {
    const { seq, kind, first, last, target, cited } = replacement
    if (isTombstone(replacement)) return { first: target, last: seq }
    const inner = cited
      .map((seq) => this.#visibility.replacementAt(seq))
      .find((cited) => cited?.kind === 'summary')
    return { first: kind === 'summary' && inner?.first === first ? inner.last + 1 : first, last }
  }
}

/** An output without attachments can only be dropped whole, so its text need not be kept for that. */
function droppableOf(message: Message, role: Said['role']): Message | undefined {
  if (bodyOf(message).some(isAttachment)) return message
  return role === 'tool' ? withBody(message, []) : undefined
}

/** Whether the message is one of our own fixed lines. A copy may name us as its source too, but holds someone else's text. */
function isConstant(message: Message): boolean {
  return (
    isFilesLine(message) || isDropMark(message) || (isOurs(message) && originalId(message.id) === message.id)
  )
}
