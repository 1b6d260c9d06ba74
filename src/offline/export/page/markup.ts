import { TERMINAL_ESCAPE } from '../../secrets/escapes.ts'

const GIST_LENGTH = 160

/** HTML that is known to be HTML. Any plain string that is put into it is escaped. */
export class Markup {
  readonly text: string

  constructor(text: string) {
    this.text = text
  }
}

type Hole = string | number | Markup | false | undefined | readonly Hole[]

export function markup(strings: TemplateStringsArray, ...holes: readonly Hole[]): Markup {
  return new Markup(strings.reduce((text, next, index) => text + fill(holes[index - 1]) + next))
}

function fill(hole: Hole): string {
  if (hole === false || hole === undefined) return ''
  if (hole instanceof Markup) return hole.text
  if (typeof hole === 'object') return hole.map(fill).join('')
  return String(hole).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`)
}

export function note(text: string): Markup {
  return markup`<p class="note">${text}</p>`
}

/** While it is closed, it shows the start of `gist` beside its label. */
export function folded(label: string | Markup, content: Markup, gist = ''): Markup {
  return markup`<details><summary>${label}<span class="gist" data-gist="${startOf(gist)}"></span></summary>\n${content}</details>`
}

/** As much of a text as one line of the page can show. */
export function startOf(text: string): string {
  return text.replace(TERMINAL_ESCAPE, '').slice(0, GIST_LENGTH).replace(/\s+/g, ' ').toWellFormed()
}
