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
/** A word that runs into a reference to a session is no path. */
const PATH = String.raw`(?<!\S)@(?:${QUOTED}|(?:(?!@\[)[^\s"])+?(?=${STOP}{0,3}(?:\s|$)))`
/** A block of code, to its closing fence or to the end of the text. */
const FENCED = String.raw`(?<=^|\n) {0,3}(?<fence>\x60{3}|~{3})[^]*?(?:\n {0,3}\k<fence>|$)`
const REFERENCE_OR_CODE = new RegExp(`${FENCED}|${SESSION}|${PATH}`, 'gu')
const SESSION_REFERENCE = new RegExp(SESSION, 'gu')
const SESSION_LABEL = /^@\[(.+)\]\(dsh-session:[^)\s]+\)$/u

/** Only a path is spelled like this: it is quoted or absolute, or a folder, or a file with an extension in a folder. */
const SURELY_PATH = /^@(?:"|\/|[A-Za-z]:[\\/]|.*\/$|(?=.*[\\/]).*\.\w+$)/u
const HAS_EXTENSION = /\.\w+$/u

/**
 * Plain text and references in turn. It begins and ends with plain text, which may be empty. `isPath` decides for a word
 * that could as well be a package, a decorator or a rule of CSS, such as `@types/node` and `@media`.
 */
export function piecesOf(text: string, isPath = (path: string) => HAS_EXTENSION.test(path)): DraftPiece[] {
  const pieces: DraftPiece[] = []
  let from = 0
  for (const { 0: ref, index, groups } of text.matchAll(REFERENCE_OR_CODE)) {
    if (groups?.fence !== undefined) {
      // DSH resolves a reference to a session wherever it stands, and its spelling is not fit to read.
      for (const inner of ref.matchAll(SESSION_REFERENCE)) cutOut(inner[0], index + inner.index)
    } else if (SESSION_LABEL.test(ref) || SURELY_PATH.test(ref) || isPath(ref.slice(1))) cutOut(ref, index)
  }
  return [...pieces, text.slice(from)]

  function cutOut(ref: string, index: number): void {
    pieces.push(text.slice(from, index), referenceOf(ref))
    from = index + ref.length
  }
}

/** The words for which `piecesOf` asks `isPath`. */
export function doubtfulPaths(text: string): string[] {
  const asked: string[] = []
  piecesOf(text, (path) => {
    asked.push(path)
    return false
  })
  return asked
}

/** The text, with each reference to a session spelled by `spell`. A path is fit to read as it is. */
export function respellSessions(text: string, spell: (reference: Reference) => string): string {
  return text.replace(SESSION_REFERENCE, (ref) => spell(referenceOf(ref)))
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
