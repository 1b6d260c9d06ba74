/** The body of a message in the page. */
import type { Conversation, Entry } from '../../../conversation/conversation.ts'
import { type Part, type Said, describeAttachment, gistOf } from '../../../conversation/parts.ts'
import { ATTACHMENT_LINE, OUTPUT_LINE } from '../../../recall/format/dropped-content.ts'
import { callMarkup, outputMarkup } from './calls.ts'
import { Highlighter } from './code.ts'
import type { Images } from './images.ts'
import { type Markup, folded, markup, note } from './markup.ts'
import { richText } from './rich-text.ts'

export class Bodies {
  readonly #conversation: Conversation
  readonly #images: Images
  /** Each has a share of its own, so that the many files which a session reads leave colour for its replies. */
  readonly #highlighters = { replies: new Highlighter(), tools: new Highlighter() }
  /** The seqs of the messages of which a part is dropped, or once was. */
  readonly #everDropped: ReadonlySet<number>

  constructor(conversation: Conversation, images: Images) {
    this.#conversation = conversation
    this.#images = images
    this.#everDropped = new Set(conversation.stays.flatMap(({ entry, omits }) => (omits ? entry : [])))
  }

  of(entry: Entry, said: Said): Markup {
    const { seq, role, dropped } = entry
    const isDroppable = dropped !== undefined || this.#everDropped.has(seq)
    const offloads = this.#conversation.offloads.get(seq)
    let [image, slot] = [0, 0]
    const parts = said.parts.map((part) => {
      const offloadedAt = part.type === 'attachment' && part.kind === 'image' && offloads?.get(image++)
      const shown = markup`${this.#markupOf(part, entry, offloadedAt || undefined)}\n`
      if (!isDroppable) return shown
      if (part.type === 'attachment') return droppable(slot++, ATTACHMENT_LINE, shown)
      return part.type === 'text' && part.text === ATTACHMENT_LINE
        ? droppable(slot++, ATTACHMENT_LINE)
        : shown
    })
    if (role !== 'tool') return markup`${parts}`
    if (dropped?.output && !this.#conversation.includesRecalled) return droppable('output', OUTPUT_LINE)
    const output = folded('Output', markup`${parts}`, gistOf(said))
    return isDroppable ? droppable('output', OUTPUT_LINE, output) : output
  }

  #markupOf(part: Part, { role, kind }: Entry, offloadedAt: number | undefined): Markup {
    switch (part.type) {
      case 'text':
        if (role === 'assistant' || kind === 'compaction') return this.#prose(part.text)
        return markup`<p class="text" dir="auto">${role === 'tool' ? outputMarkup(part.text, this.#highlighters.tools) : part.text}</p>`
      case 'reasoning':
        return folded('Thinking', this.#prose(part.text))
      case 'tool-call':
        return callMarkup(part, this.#highlighters.tools)
      case 'attachment': {
        const label = describeAttachment(part)
        const image = part.image && this.#images.markupOf(part.image, label)
        const later = offloadedAt && markup`<span data-from="${offloadedAt}" hidden>, no longer sent</span>`
        const name = markup`<p class="attachment">${label}${typeof image === 'string' && ` (${image})`}${later}</p>`
        return typeof image === 'object' ? markup`<figure>${image}${name}</figure>` : name
      }
    }
  }

  #prose(text: string): Markup {
    return markup`<div class="prose" dir="auto">${richText(text, this.#highlighters.replies)}</div>`
  }
}

/**
 * An output, or the attachment with this number. At each moment the model had either the part or `line`, and the script
 * shows the one that it had. Without `whole`, the part is dropped now and must not be in the page.
 */
function droppable(name: 'output' | number, line: string, whole?: Markup): Markup {
  const what = name === 'output' ? 'the output' : 'an attachment'
  const had =
    whole ??
    markup`<p class="text for-people">${line}</p><div class="for-model">${note(`The model had ${what} here. It was dropped later, and is left out of this export.`)}</div>`
  return markup`<div data-part="${name}"><div>${had}</div><p class="text" hidden>${line}</p></div>`
}
