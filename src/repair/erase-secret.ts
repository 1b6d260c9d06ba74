/** Finding a secret in text: whole, escaped, or cut short. */
import type { Result } from '../log/result.ts'

/** Anything shorter is likely to stand in text that has nothing to do with the secret. */
export const SECRET_LENGTH = { least: 8, most: 16_384 } as const

export interface SecretRefusal {
  readonly code: 'too-short' | 'too-long' | 'not-text'
  readonly message: string
}

/**
 * How little of a secret's start or end counts, where the text was cut. Keys of one vendor begin alike, so
 * anything less than `long` is for a file that is known to hold this secret.
 */
export type Reach = 'whole' | 'long' | 'short' | 'title'

type Span = readonly [start: number, end: number]

/** One way in which text is stored inside other text. */
interface Escape {
  readonly pattern: RegExp
  /** Gives one character, or none. */
  readonly decode: (escaped: string) => string
}

/** `","` is what stands between two stream deltas in a row that is read as plain text. */
const JSON_ESCAPE: Escape = {
  pattern: /\\(?:u[\dA-Fa-f]{4}|["\\/bfnrt])|","/g,
  decode: (escaped) => (escaped === '","' ? '' : JSON.parse(`"${escaped}"`)),
}
const URL_ESCAPE: Escape = { pattern: /%[0-7][\dA-Fa-f]/g, decode: decodeURIComponent }
/** A quoted transcript of a tool call that writes a JSON file is three deep, and its stored row is four. */
const DEEPEST_ESCAPE = 4

/** What stands behind and before a cut: the text's edge, also in JSON; an ellipsis; a note in brackets; a branch's number. */
const AFTER_CUT = /\uFFFD?(?:$|"[,}]|…|\.\.|\n{1,2}\[| \(\d+\)$)/y
const BEFORE_CUT = /(?<=(?:^|":"|…|\.\.|[\])]\n{1,2})\uFFFD?)/y
/**
 * In a file that holds the secret, this much of its start or end counts anywhere: a model may repeat a part, and
 * some cuts leave no mark. A key's start tells less, since it names the vendor.
 */
const TELLING = { start: 16, end: 8 }
/** Every key in PEM form has these lines. */
const ARMOUR = /^-----.*-----$/

/** Its text is private, so that nothing prints it by accident. */
export class Secret {
  /** The text as it was given, as a title would hold it, and each of its lines; accents joined or apart. */
  readonly #forms: readonly string[]
  readonly #shortestLength: number
  readonly #filler: string

  private constructor(text: string) {
    const lines = text.split('\n').map((line) => line.trim())
    const forms = [text, text.replaceAll('\n', '\r\n'), text.replace(/\s+/g, ' ')]
    const telling = lines.filter((line) => line.length >= SECRET_LENGTH.least && !ARMOUR.test(line))
    const spellings = (form: string): string[] => [form, form.normalize('NFC'), form.normalize('NFD')]
    this.#forms = [...new Set([...forms, ...telling].flatMap(spellings))]
    this.#shortestLength = Math.min(...this.#forms.map(({ length }) => length))
    this.#filler = ['*', '#'].find((filler) => !text.includes(filler)) ?? '█'
  }

  /** Space around the text is no part of the secret. */
  static of(given: string): Result<Secret, SecretRefusal> {
    const text = given.replaceAll('\r\n', '\n').trim()
    const refuse = (code: SecretRefusal['code'], why: string): Result<Secret, SecretRefusal> => ({
      ok: false,
      error: { code, message: `the secret ${why}` },
    })
    if (/[\0\uFFFD]/.test(text) || !text.isWellFormed()) return refuse('not-text', 'is not UTF-8 text')
    if (text.length > SECRET_LENGTH.most)
      return refuse('too-long', `is over the limit of ${SECRET_LENGTH.most} characters`)
    if (text === '') return refuse('too-short', 'is empty')
    if (text.length < SECRET_LENGTH.least)
      return refuse(
        'too-short',
        `is too short: under ${SECRET_LENGTH.least} characters, it would match other text too`,
      )
    return { ok: true, value: new Secret(text) }
  }

  isIn(text: string): boolean {
    return this.#spansIn(text, 'whole').length > 0
  }

  /** The text with a filler in place of each character of the secret. Its length stays, and so does JSON in it. */
  mask(text: string, reach: Reach): string {
    let masked = ''
    for (const [start, end] of this.#spansIn(text, reach).sort((a, b) => a[0] - b[0]))
      masked += text.slice(masked.length, start).padEnd(end - masked.length, this.#filler)
    return masked + text.slice(masked.length)
  }

  #spansIn(text: string, reach: Reach, depth = 0): Span[] {
    // Most texts are keys and ids, and undoing an escape only makes them shorter.
    if (text.length < shortestPiece(this.#shortestLength, reach)) return []
    const find = (plain: string): Span[] => this.#forms.flatMap((form) => spansOf(form, plain, reach))
    const deeper = (plain: string): Span[] => this.#spansIn(plain, reach, depth + 1)
    return [
      ...find(text),
      ...spansUnder(URL_ESCAPE, text, find),
      ...(depth < DEEPEST_ESCAPE ? spansUnder(JSON_ESCAPE, text, deeper) : []),
    ]
  }
}

function shortestPiece(length: number, reach: Reach): number {
  const long = Math.max(12, Math.min(40, Math.ceil(length / 2)))
  return Math.min(length, { whole: length, long, short: 6, title: 4 }[reach])
}

function spansOf(form: string, text: string, reach: Reach): Span[] {
  const least = shortestPiece(form.length, reach)
  const spans: Span[] = []
  const counts = (start: number, end: number, isCut: boolean, telling: number): boolean => {
    if (end - start === form.length) return true
    if (reach === 'long') return isCut
    // Many a sentence ends in a word with which a secret begins, such as "postgres".
    const isWord = reach !== 'title' && /^\W?[A-Z]?[a-z]{1,15}$/.test(text.slice(start, end))
    return !isWord && (isCut || end - start >= telling)
  }

  for (const start of indexesOf(form.slice(0, least), text)) {
    let end = start + least
    while (end - start < form.length && text[end] === form[end - start]) end++
    if (counts(start, end, isAt(AFTER_CUT, text, end), TELLING.start)) spans.push([start, end])
  }
  for (const found of least < form.length ? indexesOf(form.slice(-least), text) : []) {
    const end = found + least
    let start = found
    while (end - start < form.length && text[start - 1] === form.at(start - end - 1)) start--
    if (counts(start, end, isAt(BEFORE_CUT, text, start), TELLING.end)) spans.push([start, end])
  }
  return spans
}

function indexesOf(piece: string, text: string): number[] {
  const indexes: number[] = []
  for (let at = text.indexOf(piece); at !== -1; at = text.indexOf(piece, at + 1)) indexes.push(at)
  return indexes
}

function isAt(sticky: RegExp, text: string, index: number): boolean {
  sticky.lastIndex = index
  return sticky.test(text)
}

/** What `find` finds once the text is decoded, as spans of the text itself. No span splits an escape. */
function spansUnder({ pattern, decode }: Escape, text: string, find: (plain: string) => Span[]): Span[] {
  const plain = text.replace(pattern, decode)
  const spans = plain.length === text.length ? [] : find(plain)
  if (spans.length === 0) return spans

  const starts = new Uint32Array(plain.length)
  const ends = new Uint32Array(plain.length)
  let [from, to] = [0, 0]
  const take = (width: number): void => {
    starts[to] = from
    ends[to++] = from += width
  }
  for (const { index, 0: escaped } of text.matchAll(pattern)) {
    while (from < index) take(1)
    if (decode(escaped)) take(escaped.length)
    else from += escaped.length
  }
  while (from < text.length) take(1)
  return spans.map(([start, end]) => [starts[start] as number, ends[end - 1] as number])
}
