/** How DSH spells a reference to a session, a file or a folder in a message's text. */

/** What DSH's composer needs to draw a chip, and to send it as it was spelled. */
export interface Reference {
  readonly source: 'reference'
  readonly appearance: 'session' | 'file' | 'folder'
  readonly label: string
  readonly ref: string
  readonly clipboardText: string
}

export type DraftPiece = string | Reference

const SESSION = String.raw`@\[(?:\\.|[^\\\]\n])+\]\(dsh-session:[^)\s]+\)`
const STOP = '[.,;:!?，。；：！？]'
/** DSH leaves the quote of a folder open. */
const QUOTED = String.raw`"[^"\n]+?(?:"|/(?=\s|$))`
/** A word with brackets or quotes in it is taken for code, as `@app.get('/')` is, and stays text. */
const PATH = String.raw`(?<!\S)@(?:${QUOTED}|[^\s"'()<>{}=]+?(?=${STOP}{0,3}(?:\s|$)))`
const REFERENCE = new RegExp(`(${SESSION}|${PATH})`, 'u')
const SESSION_LABEL = /^@\[(.+)\]\(dsh-session:[^)\s]+\)$/u

/** Plain text and references in turn. It begins and ends with plain text, which may be empty. */
export function piecesOf(text: string): DraftPiece[] {
  return text.split(REFERENCE).map((part, index) => (index % 2 === 0 ? part : referenceOf(part)))
}

/** The text, with each reference to a session spelled by `spell`. A path is fit to read as it is. */
export function respellSessions(text: string, spell: (reference: Reference) => string): string {
  return text.replace(new RegExp(SESSION, 'gu'), (ref) => spell(referenceOf(ref)))
}

function referenceOf(ref: string): Reference {
  const common = { source: 'reference', ref, clipboardText: ref } as const
  const title = SESSION_LABEL.exec(ref)?.[1]
  if (title !== undefined) return { ...common, appearance: 'session', label: title.replace(/\\(.)/gu, '$1') }
  const path = ref.slice(1).replace(/^"|"$/gu, '')
  const name = path.split(/[\\/]/u).findLast(Boolean) ?? path
  return path.endsWith('/')
    ? { ...common, appearance: 'folder', label: `${name}/` }
    : { ...common, appearance: 'file', label: name }
}
