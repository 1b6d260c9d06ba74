/** Finding the parts of a secret in text: whole, escaped, or cut short. */
import { LONGEST_ESCAPE, type Span, findUnderEscapes, patternWithin } from './escapes.ts'
import type { SecretPart } from './parts.ts'
import { looksRandom } from './randomness.ts'

export interface Occurrence extends Span {
  /** All of the secret, something from within it such as its password, or a piece that a cut has left. */
  readonly of: 'whole' | 'part' | 'start' | 'end'
  /** It cannot be there by chance. Any other counts only in a file that is known to hold the secret. */
  readonly isProof: boolean
}

/** How many of a key's own characters, those that other keys do not share, make a piece, and how many are proof. */
const PIECE = { least: 6, proof: 16 }
/** The quick search looks for this many characters of each part. */
const ANCHOR_LENGTH = 12
/** What DSH and tools put where they cut: an ellipsis, or a note in brackets. */
const MARK_AFTER = /\uFFFD?(?:…|\.\.|\n{1,2}\[)/y
const MARK_BEFORE = /(?<=(?:…|\.\.|[\])]\n{1,2})\uFFFD?)/y
const LONGEST_MARK = 4

/** Its text is private, so that nothing prints it by accident. */
export class Secret {
  readonly #parts: readonly SecretPart[]
  /** Matches within every occurrence. Text is only ever decoded around its matches. */
  readonly #anchors: RegExp
  /** The same, where the deltas of a packed list may split one. */
  readonly #splitAnchors: RegExp
  readonly #mostLength: number
  readonly #filler: string

  constructor(parts: readonly SecretPart[]) {
    this.#parts = parts
    const anchors = [...new Set(parts.flatMap(anchorsOf))]
    this.#anchors = new RegExp(anchors.map((anchor) => patternWithin(anchor)).join('|'), 'g')
    this.#splitAnchors = new RegExp(anchors.map((anchor) => patternWithin(anchor, '(?:",")?')).join('|'))
    this.#mostLength =
      LONGEST_ESCAPE * (LONGEST_MARK + Math.max(...parts.map((part) => inSetting(part).length)))
    this.#filler = ['*', '#'].find((filler) => parts.every(({ text }) => !text.includes(filler))) ?? '█'
  }

  /** Quick, and never wrongly false, for a row of JSON. */
  mayBeIn(json: string): boolean {
    return json.includes('"dt":') ? this.#splitAnchors.test(json) : this.#anchorIn(json, 0) !== undefined
  }

  /** In the order of the text, and none overlaps another. */
  findIn(text: string): Occurrence[] {
    if (this.#anchorIn(text, 0) === undefined) return []
    const found = this.#stretchesOf(text).flatMap(({ start: shift, end }) =>
      findUnderEscapes(text.slice(shift, end), (plain) =>
        this.#parts.flatMap((part) => find(part, plain)),
      ).map((each) => ({ ...each, start: each.start + shift, end: each.end + shift })),
    )
    const merged: Occurrence[] = []
    for (const next of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
      const last = merged.at(-1)
      if (!last || last.end <= next.start) merged.push(next)
      else
        merged[merged.length - 1] = {
          ...last,
          end: Math.max(last.end, next.end),
          isProof: last.isProof || next.isProof,
        }
    }
    return merged
  }

  /** The text with a filler in place of each character of the spans. Its length stays, and so does JSON in it. */
  mask(text: string, spans: readonly Span[] = this.findIn(text)): string {
    let masked = ''
    for (const { start, end } of spans)
      masked += text.slice(masked.length, start).padEnd(end - masked.length, this.#filler)
    return masked + text.slice(masked.length)
  }

  #anchorIn(text: string, from: number): number | undefined {
    this.#anchors.lastIndex = from
    return this.#anchors.exec(text)?.index
  }

  /** Each occurrence lies well within one of these. */
  #stretchesOf(text: string): Span[] {
    const stretches: { start: number; end: number }[] = []
    const room = this.#mostLength
    // Anchors that are skipped lie within `room` of one that was found, so the stretch reaches twice as far.
    for (let at = this.#anchorIn(text, 0); at !== undefined; at = this.#anchorIn(text, at + room)) {
      const last = stretches.at(-1)
      let start = Math.max(0, at - room)
      if (last && last.end >= start) {
        last.end = at + 2 * room
        continue
      }
      // A stretch that began within a run of backslashes would read its escapes wrongly.
      while (text[start - 1] === '\\') start--
      stretches.push({ start, end: at + 2 * room })
    }
    return stretches
  }
}

function inSetting({ text, setting }: SecretPart): string {
  return setting ? setting.before + text + setting.after : text
}

function hasPieces({ text, sharedLength }: SecretPart): boolean {
  return sharedLength !== undefined && sharedLength + PIECE.least < text.length
}

function anchorsOf(part: SecretPart): string[] {
  const { text, sharedLength = 0 } = part
  if (hasPieces(part)) return [text.slice(sharedLength, sharedLength + PIECE.least), text.slice(-PIECE.least)]
  // A long run of letters and digits is rare in other text, and quick to look for.
  const [run = text] = text.match(/[A-Za-z\d]{6,}/g)?.sort((a, b) => b.length - a.length) ?? []
  return [run.slice(0, ANCHOR_LENGTH)]
}

function find(part: SecretPart, text: string): Occurrence[] {
  const { setting, isWhole, isGuessable = false } = part
  const wholes = indexesOf(inSetting(part), text)
    .map((index): Occurrence => {
      const start = index + (setting?.before.length ?? 0)
      return { start, end: start + part.text.length, of: isWhole ? 'whole' : 'part', isProof: !isGuessable }
    })
    .filter(({ start, end }) => !(isGuessable || setting) || !(isInWord(text, start) || isInWord(text, end)))
  return hasPieces(part) ? [...wholes, ...startsOf(part, text), ...endsOf(part, text)] : wholes
}

/** Where the text follows the key from its start, and then stops. Text that goes on in another way is another key. */
function startsOf({ text: key, sharedLength = 0 }: SecretPart, text: string): Occurrence[] {
  return indexesOf(key.slice(0, sharedLength + PIECE.least), text).flatMap((start) => {
    let length = 0
    while (length < key.length && text[start + length] === key[length]) length++
    const end = start + length
    const isMarked = isAt(MARK_AFTER, text, end)
    // What ends where the key has a colon or a dash may be a field that is no secret, such as a client's id.
    const isCut = isMarked || (isInWord(key, length) && !isKeyChar(text[end]))
    const own = key.slice(sharedLength, length)
    if (length === key.length || !isCut || !looksRandom(own)) return []
    return {
      start,
      end,
      of: 'start',
      isProof: own.length >= PIECE.proof && (isMarked || end === text.length),
    }
  })
}

function endsOf({ text: key, sharedLength = 0 }: SecretPart, text: string): Occurrence[] {
  return indexesOf(key.slice(-PIECE.least), text).flatMap((index) => {
    const end = index + PIECE.least
    let length = 0
    while (length < key.length && text[end - length - 1] === key.at(-length - 1)) length++
    const start = end - length
    const isMarked = isAt(MARK_BEFORE, text, start)
    const isCut = isMarked || !isKeyChar(text[start - 1])
    const own = key.slice(Math.max(sharedLength, key.length - length))
    if (length === key.length || !isCut || isKeyChar(text[end]) || !looksRandom(own)) return []
    return { start, end, of: 'end', isProof: own.length >= PIECE.proof && (isMarked || start === 0) }
  })
}

function isKeyChar(char = ''): boolean {
  return /[\w+-]/.test(char)
}

/** Whether letters or digits stand on both sides of this place. */
function isInWord(text: string, index: number): boolean {
  return index > 0 && /^[A-Za-z\d]{2}$/.test(text.slice(index - 1, index + 1))
}

function indexesOf(piece: string, text: string): number[] {
  const indexes: number[] = []
  for (let at = text.indexOf(piece); at !== -1; at = text.indexOf(piece, at + piece.length)) indexes.push(at)
  return indexes
}

function isAt(sticky: RegExp, text: string, index: number): boolean {
  sticky.lastIndex = index
  return sticky.test(text)
}
