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
