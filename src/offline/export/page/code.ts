/** Colour for code. */
import core from 'highlight.js/lib/core'
import { LANGUAGES } from './languages.ts'
import { Markup, markup } from './markup.ts'

const engine = core.newInstance()
for (const [name, language] of Object.entries(LANGUAGES)) engine.registerLanguage(name, language)
engine.registerAliases(['vue', 'svelte', 'htm'], { languageName: 'xml' })

/** Some of the library's patterns take time that grows with the square of a line, or of the whole text. */
const LONGEST = { text: 60_000, line: 1000 }
/** Colouring is slower than all the rest of an export, and doubles the size of what it colours. */
const MOST_CHARACTERS = 1_000_000

/** Colours code until it has done its share. What it does not colour stays plain text. */
export class Highlighter {
  #left = MOST_CHARACTERS

  /** `language` is a name such as `python`, or a file's suffix. */
  of(code: string, language: string): Markup {
    const fits =
      code.length <= Math.min(this.#left, LONGEST.text) &&
      engine.getLanguage(language) &&
      code.split('\n').every(({ length }) => length <= LONGEST.line)
    if (!fits) return markup`${code}`
    this.#left -= code.length
    return new Markup(engine.highlight(code, { language, ignoreIllegals: true }).value)
  }
}

/** The suffix, or the whole name of a file such as `Dockerfile`. */
export function languageOfFile(path: string): string {
  return path.split(/[./\\]/).at(-1) ?? ''
}
