import { type Part, describeAttachment, gistOf } from '../parts.ts'
import { count, timeOf } from '../words.ts'
import type { Entry } from './conversation.ts'
import { type Markup, markup } from './markup.ts'
import { changeMadeBy, isMarker, titleOf } from './reading-order.ts'

const GIST_LENGTH = 160
const LEFT_OUT = 'Removed later, and left out of this export.'

/** What colours an entry: the change that it made, or else its role. */
export function toneOf(entry: Entry): string {
  return changeMadeBy(entry) ?? entry.role
}

/** Without the script, the page shows the history as it is at the end of the log. */
export function entryMarkup(entry: Entry, bySeq: ReadonlyMap<number, Entry>): Markup {
  const { seq, time, until, said, replaces } = entry
  const remover = until === undefined ? undefined : bySeq.get(until)?.replaces?.kind
  const classes = ['entry', toneOf(entry), changeMadeBy(entry) && 'change', remover && `gone by-${remover}`]
  const isSent =
    said?.parts.length !== 0 || entry.role === 'user' || entry.role === 'context' || entry.role === 'tool'
  const data = markup`data-seq="${seq}"${until !== undefined && markup` data-until="${until}"`}${!isSent && markup` data-unsent`}`
  const source = replaces
    ? `${replaces.writer} ${replaces.kind === 'rewrite' ? 'rewrote it' : `replaced ${count(replaces.count, 'message')}`}`
    : said?.from
  const heading = markup`<h2>${titleOf(entry)}</h2><span class="source">${source}${said?.isError && ' (failed)'}</span>`
  const place = markup`<span class="place">seq ${seq}<time> · ${timeOf(time, 'utc')}</time></span>`
  return markup`<article class="${classes.filter(Boolean).join(' ')}" ${data}><div class="head">${heading}${place}</div>${bodyOf(entry, bySeq)}</article>`
}

function bodyOf(entry: Entry, bySeq: ReadonlyMap<number, Entry>): Markup {
  const carried = entry.replaces?.carried.flatMap((seq) => bySeq.get(seq) ?? []) ?? []
  if (carried.length > 0) {
    const quotes = carried.map((quoted) => markup`<li><b>${titleOf(quoted)}</b>${partsOf(quoted, true)}</li>`)
    return folded(
      `The model gets ${count(carried.length, 'earlier message')} as a quoted transcript`,
      markup`<ol>${quotes}</ol>`,
    )
  }
  const { said, role, replaces } = entry
  if (!said) return markup`${!isMarker(entry) && partsOf(entry)}`
  const isAside = role === 'system' || role === 'tool' || (role === 'context' && !replaces)
  return isAside && said.parts.length > 0 ? folded(gistOf(said), partsOf(entry)) : partsOf(entry)
}

/** A quoted transcript has no reasoning. */
function partsOf({ said, offloads }: Entry, isQuoted = false): Markup {
  if (!said) return markup`<p class="note">${LEFT_OUT}</p>`
  return markup`${said.parts.map((part, index) => !(isQuoted && part.type === 'reasoning') && partMarkup(part, offloads.get(index)))}`
}

function partMarkup(part: Part, offloadedAt: number | undefined): Markup {
  switch (part.type) {
    case 'text':
      return markup`<p class="text" dir="auto">${part.text}</p>`
    case 'reasoning':
      return folded('Thinking', markup`<p class="text note" dir="auto">${part.text}</p>`)
    case 'tool-call':
      return markup`<p class="call"><b>${part.name}</b> ${part.arguments}</p>`
    case 'attachment': {
      const later =
        offloadedAt !== undefined && markup` <span data-seq="${offloadedAt}">no longer sent</span>`
      return markup`<p class="attachment">${describeAttachment(part)}${later}</p>`
    }
  }
}

function folded(gist: string, content: Markup): Markup {
  return markup`<details><summary>${gist.slice(0, GIST_LENGTH).toWellFormed()}</summary>${content}</details>`
}
