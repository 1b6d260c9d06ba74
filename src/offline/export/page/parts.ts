/** The body of a message in the page. */
import { isObject } from '../../../log/json.ts'
import { parseJson } from '../../../log/limits.ts'
import { type Part, describeAttachment } from '../../../conversation/parts.ts'
import { type Markup, markup } from './markup.ts'
import { richText } from './rich-text.ts'

const GIST_LENGTH = 160

/** `offloads` has, by index among the images, the seq at which DSH stopped sending one. */
export function partsMarkup(
  parts: readonly Part[],
  isByModel: boolean,
  offloads: ReadonlyMap<number, number> | undefined,
): Markup {
  let image = 0
  const markupOf = (part: Part): Markup => {
    switch (part.type) {
      case 'text':
        return isByModel ? prose(part.text) : markup`<p class="text" dir="auto">${part.text}</p>`
      case 'reasoning':
        return folded('Thinking', prose(part.text))
      case 'tool-call':
        return callMarkup(part.name, part.arguments)
      case 'attachment': {
        const from = part.kind === 'image' ? offloads?.get(image++) : undefined
        const later = from !== undefined && markup`<span data-from="${from}" hidden>, no longer sent</span>`
        return markup`<p class="attachment">${describeAttachment(part)}${later}</p>`
      }
    }
  }
  return markup`${parts.map(markupOf)}`
}

export function folded(label: string, content: Markup, gist = ''): Markup {
  const start = gist.slice(0, GIST_LENGTH).toWellFormed()
  return markup`<details><summary>${label}<span class="gist" data-gist="${start}"></span></summary>${content}</details>`
}

function prose(text: string): Markup {
  return markup`<div class="prose" dir="auto">${richText(text)}</div>`
}

/** Each argument as it reads, and not as JSON spells it. */
function callMarkup(name: string, json: string): Markup {
  const input = parseJson(json)
  const pairs = Object.entries(isObject(input) ? input : { arguments: json }).map(
    ([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value, null, 2)] as const,
  )
  const rows = pairs.map(([key, text]) => markup`<dt>${key}</dt> <dd>${text}</dd> `)
  return folded(`Calls ${name}`, markup`<dl class="call">${rows}</dl>`, pairs[0]?.[1])
}
