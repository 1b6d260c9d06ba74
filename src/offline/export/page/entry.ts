/** A passage as an article of the page. Each is written once, whichever views it is in. */
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import {
  type ChangeKind,
  type Conversation,
  type Entry,
  describeParts,
  isMarker,
  removedBy,
} from '../../../conversation/conversation.ts'
import { describeEnding } from '../../../conversation/turns.ts'
import { gistOf } from '../../../conversation/parts.ts'
import { count, timeOf } from '../../words.ts'
import { type Passage, headingOf } from '../../../conversation/reading-order.ts'
import { isContext } from '../exported.ts'
import { type MadeCall, callsByResult, failureOf, subjectOf } from './calls.ts'
import type { Images } from './images.ts'
import { type Markup, folded, markup, note, startOf } from './markup.ts'
import type { Branch, Outline } from '../../../conversation/outline.ts'
import { Bodies } from './parts.ts'

const FATES: Partial<Record<ChangeKind, string>> = { edit: 'Edited away', cut: 'Cut out', drop: 'Dropped' }

/** What colours a passage, in its article and on the timeline. */
export function toneOf(passage: Passage): string {
  if (passage.kind === 'end') return passage.reason === 'error' ? 'failed' : 'stopped'
  return passage.kind === 'message' || passage.kind === 'rewrite' ? passage.role : passage.kind
}

export class Articles {
  readonly #conversation: Conversation
  readonly #outline: Outline
  readonly #bodies: Bodies
  readonly #calls: ReadonlyMap<number, MadeCall>

  constructor(conversation: Conversation, outline: Outline, images: Images) {
    this.#conversation = conversation
    this.#outline = outline
    this.#bodies = new Bodies(conversation, images)
    this.#calls = callsByResult(conversation.entries)
  }

  /** Articles outside the current conversation start hidden, so the page also reads rightly with scripts off. */
  of(passage: Passage): Markup {
    const { seq, time, visible } = passage
    const isEnd = passage.kind === 'end'
    const isShown = visible && this.#outline.passages.has(passage)
    const branch = this.#outline.branches.get(seq)
    const title = isEnd ? `Turn ${describeEnding({ reason: passage.reason })}` : headingOf(passage)
    const failure = !isEnd && passage.said && failureOf(passage.said, this.#calls.get(seq))
    const head = [
      failure && markup`<b class="error">${failure}</b>`,
      branch && branch.siblings.length > 1 && attemptsMarkup(branch),
      !visible && (isEnd || !isMarker(passage)) && markup`<b class="removed">${this.#fateOf(seq)}</b>`,
      !isEnd &&
        passage.dropped &&
        markup`<b class="removed for-people">${passage.dropped.output ? 'Output' : 'Attachment'} dropped</b>`,
      markup`<span class="source">${!isEnd && this.#sourceOf(passage)}</span>`,
      markup`<span class="links"><a class="moment" href="#at=${seq}">What the model saw</a>`,
      markup`<a class="place" href="#m${seq}" title="Link to this message"><time>${timeOf(time, 'utc')}</time> #${seq}</a></span>`,
    ]
    const body = isEnd
      ? passage.error &&
        markup`<p class="text">${passage.error.message} <code>${passage.error.code}</code></p>`
      : this.#bodyOf(passage)
    return markup`<article id="m${seq}" class="${toneOf(passage)}"${!isShown && markup` hidden`}><header><h2>${title}</h2>${head}</header><div class="body">${body}</div></article>\n`
  }

  #fateOf(seq: number): string {
    const kind = removedBy(this.#conversation.visibility, seq)?.kind ?? 'edit'
    return FATES[kind] ?? 'Recalled'
  }

  #sourceOf({ seq, kind, role, said, replaces }: Entry): Markup {
    if (replaces && kind !== 'rewrite')
      return markup`by ${replaces.writer === 'dsh' ? 'DSH' : replaces.writer}`
    if (role !== 'tool') return markup`${said?.from}`
    const call = this.#calls.get(seq)
    const link =
      call &&
      markup`<a href="#m${call.seq}" title="Go to the call">${call.name} <code>${startOf(subjectOf(call))}</code></a>`
    return markup`${kind === 'rewrite' && 'shortened by DSH '}${link}`
  }

  #bodyOf(entry: Entry): Markup {
    const { kind, role, said, replaces } = entry
    const parts = said && this.#bodies.of(entry, said)
    if (isMarker(entry))
      return markup`${this.#explain(entry)}<div class="for-model">${forModel(entry, parts)}</div>`
    if (!parts && isContext(entry))
      return note('The model was given this as context. It is left out of this export.')
    if (!parts) return note('It was removed later, and is left out of this export.')
    if (kind === 'compaction')
      return markup`${note(`From here on, the model has a summary in place of ${count(replaces?.count ?? 0, 'earlier message')}.`)}${folded('Summary', parts)}`
    return role === 'context' || role === 'system' ? folded('Text', parts, gistOf(said)) : parts
  }

  #explain({ seq, kind, parts }: Entry): Markup {
    if (parts) return note(`The user ${describeParts(parts)}.`)
    const { notice } = this.#outline
    if (kind === 'cut') return note('Another plugin took messages out here.')
    const what =
      kind === 'undo'
        ? 'The conversation went back to another attempt.'
        : 'A message was taken back here, with all that followed it.'
    const show =
      notice?.seq === seq && notice.shows !== undefined && markup` <a href="#m${notice.shows}">Show</a>`
    return markup`<p class="note">${what}${show}</p>`
  }
}

/** What stands in the model's history for a removal. */
function forModel({ said, replaces }: Entry, parts: Markup | undefined): Markup | undefined {
  if (said) return said.parts.length > 0 ? parts : note('The model gets no word of this.')
  return note(
    replaces?.writer === PLUGIN_NAME
      ? 'The model gets earlier messages here, as a quoted transcript.'
      : 'The text of its marker is left out of this export.',
  )
}

/** The script fills the list when it is opened: written out, the lists would grow with the square of the attempts. */
function attemptsMarkup({ siblings, index, turns }: Branch): Markup {
  const arrow = (to: number | undefined, rel: string, label: string, sign: string): Markup =>
    markup`<a rel="${rel}" role="link" aria-label="${label}" ${to === undefined ? markup`aria-disabled="true"` : markup`href="#m${to}"`}>${sign}</a>`
  const list = markup`<details><summary>${index + 1} / ${siblings.length}</summary><ol></ol><span class="length" hidden>${count(turns, 'turn')}</span></details>`
  return markup`<div class="attempts">${arrow(siblings[index - 1], 'prev', 'Previous attempt', '‹')}${list}${arrow(siblings[index + 1], 'next', 'Next attempt', '›')}</div>`
}
