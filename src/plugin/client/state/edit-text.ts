/** A message's text as the editor shows it: each reference to a session has a short form. */
import { respellSessions } from '../dsh/references.ts'

export interface EditText {
  readonly text: string
  /** Each reference to a session, by the short form that stands for it in `text`. */
  readonly references: Readonly<Record<string, string>>
}

/** A reference reads `@[title]`. A title that is taken, by another session or by plain text, gets a number. */
export function shorten(spelled: string): EditText {
  const plain = respellSessions(spelled, () => '')
  const references: Record<string, string> = {}
  const text = respellSessions(spelled, ({ label, ref }) => {
    let form = `@[${label}]`
    for (let count = 2; plain.includes(form) || (references[form] ?? ref) !== ref; count++)
      form = `@[${label} ${count}]`
    references[form] = ref
    return form
  })
  return { text, references }
}

export function spellOut(edit: EditText): string {
  return runsOf(edit)
    .map((run, index) => (index % 2 === 0 ? run : edit.references[run]))
    .join('')
}

/** Plain text and the short forms of references, in turn. */
export function runsOf({ text, references }: EditText): string[] {
  const forms = Object.keys(references).map((form) => form.replace(/[^\p{L}\p{N}]/gu, escapeSign))
  return forms.length === 0 ? [text] : text.split(new RegExp(`(${forms.join('|')})`, 'u'))
}

function escapeSign(sign: string): string {
  return `\\u{${sign.codePointAt(0)!.toString(16)}}`
}
