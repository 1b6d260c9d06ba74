/**
 * Finding credentials in text that nobody has pointed to. It finds what DSH's page masks, what a library of patterns
 * knows, and a random value behind a name such as `API_KEY`. Every step takes time linear in the text.
 */
import { BRANCH_NUMBER } from '../../recall/tree/titles.ts'
import { looksRandom } from './randomness.ts'

export interface Credential {
  /** Whose it is or what it is, such as `github`, `jwt` or `password`. */
  readonly kind: string
  readonly start: number
  readonly end: number
  /** For a password, which may be a common word: the text on both sides that makes it one. */
  readonly setting?: { readonly before: string; readonly after: string }
}

/** A library of patterns. It is given words, one to a line, and says which tokens it knows in them. */
export type Patterns = (words: string) => readonly Credential[]

/** How the tokens that DSH's page masks begin, and what has to follow. The library lacks some, and wants exact lengths. */
const TOKENS: readonly (readonly [kind: string, prefix: string, rest: string])[] = [
  ['api-key', 'sk-', String.raw`(?=[\w-]{0,255}\d)[\w-]{20,}`],
  ['google', 'AIza', String.raw`[\w-]{35,}`],
  ['github', 'gh[opsur]_', String.raw`[A-Za-z\d]{36,}`],
  ['github', 'github_pat_', String.raw`\w{22,}`],
  ['gitlab', 'glpat-', String.raw`[\w-]{20,}`],
  ['npm', 'npm_', String.raw`[A-Za-z\d]{36,}`],
  ['huggingface', 'hf_', String.raw`[A-Za-z\d]{30,}`],
  ['aws', 'A[KS]IA', String.raw`[A-Z\d]{16}\b`],
  ['alibaba', 'LTAI', String.raw`[A-Za-z\d]{12,20}\b`],
  ['tencent', 'AKID', String.raw`[A-Za-z\d]{28,36}\b`],
  ['slack', 'xox[abprs]-', String.raw`[\w-]{10,}`],
  ['stripe', '[rs]k_(?:live|test)_', String.raw`[A-Za-z\d]{16,}`],
  ['stripe', 'whsec_', String.raw`[A-Za-z\d]{24,}`],
  ['jwt', 'eyJ', String.raw`(?:(?!-eyJ)[\w-]){8,2048}\.eyJ[\w-]{8,}\.[\w-]{8,}`],
]
const TOKEN = new RegExp(`\\b(?:${TOKENS.map(([, prefix, rest]) => `(${prefix}${rest})`).join('|')})`, 'g')

/** Within a path this is a folder's name, and a script that is given the path needs it whole. */
const FOLDER_NAME = /^sk(?:-{1,2}(?:[a-z]{1,12}|\d{1,8})){3,20}-*$/

/** Every token is a word of these characters, and at least this long. */
const IS_WORD_CODE = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w+/=.-]/.test(String.fromCharCode(code))),
)
const SHORTEST_WORD = 15
/** The library's tokens have these lengths. A longer word is encoded data. */
const LIBRARY_WORD = { least: 24, most: 16_384 }
/** Each of the library's tokens names its vendor first, and has a mark or Databricks' name there. */
const VENDOR_MARK = /[A-Za-z][_.-]|dapi/
/** An escape or a terminal's colour, whose last characters read as the start of the word behind it. */
const ESCAPE_BEFORE_WORD = /\\(?:[nrt]|u[\dA-Fa-f]{4})|%[\dA-Fa-f]{2}|[[;]\d{0,3}m/y

/** Blanks, or the colour codes that `grep` puts around a name that it matched, also as JSON spells them. */
const GAP = String.raw`(?:[ \t]|\\t|(?:\x1b|\\u001b)\[[\d;]{0,8}[mK]){0,3}`
const ASSIGNED = String.raw`\\{0,7}["']?${GAP}[:=]${GAP}\\{0,7}["']?`
const NAMED_TOKEN = new RegExp(
  String.raw`(?:(?:secret|token|(?:api|access|account|private|secret)[_-]?key)${ASSIGNED}|\bBearer |: Basic )([\w+/-][\w+/=.-]{14,}[\w=])(\(?)`,
  'gi',
)
const LONGEST_NAME = 40
const NAMED_PASSWORD = new RegExp(
  String.raw`(passw(?:or)?d${ASSIGNED})([^\s\x1b"'\x60\\,;&<>(){}[\]\u0080-\uffff]{8,128})(\(?)`,
  'gi',
)
/** In JSON, the quote that ends a string also ends the address. A password may hold an `@` that nobody has escaped. */
const URL_PASSWORD =
  /(:\/\/[^\s/:@?#]{0,256}:)((?:[^\s/@?#"\\]|\\[^\snrt]|"(?![,:}\]])){1,4096}(?:@[^\s/@?#.,\\]{0,64}(?=@)){0,3})(@[\w.-]{0,256})/g
/** A variable, a blank to fill in, or what masking or erasing has left. */
const PLACEHOLDER = /^(?:[*#█]+|\[secret\]|\$[A-Z_]+|\$?\{.*\}|\$\(.*\)|<.*>|%[A-Z_]+%|%s)$/

const KEY_BEGINS = /-----BEGIN [A-Z\d ]{0,40}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\{1,8}[nr]){0,64}/g
/** Lines of a key, with room between them for line numbers, quotes and the headers of an encrypted key. */
const KEY_LINES = /^(?:[^]{0,120}?[A-Za-z\d+/=]{40,})+(?:(?:\s|\\{1,8}[nr]){1,8}[A-Za-z\d+/=]+$)?/
const LONGEST_KEY = 16_384

/** Most text has none of what stands before a password or a private key. */
const HAS_SETTING = /passw|:\/\/|-BEGIN/i

/** In the order of the text. Credentials that overlap are given as one. */
export function findCredentials(text: string, patterns: Patterns): Credential[] {
  const tokens = tokensIn(text, patterns)
  const found = HAS_SETTING.test(text) ? [...privateKeysIn(text), ...tokens, ...passwordsIn(text)] : tokens
  if (found.length < 2) return found
  const merged: Credential[] = []
  for (const credential of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1)
    if (!last || last.end <= credential.start) merged.push(credential)
    else if (last.end < credential.end)
      merged[merged.length - 1] = { kind: last.kind, start: last.start, end: credential.end }
  }
  return merged
}

/** What may follow the words of a title: what is left of a character that was cut in two, an ellipsis, and the number of each branch. */
export const TITLE_SUFFIX = new RegExp(`\uFFFD?…?(?:${BRANCH_NUMBER.source})*$`)
const TITLE_END = `(?=${TITLE_SUFFIX.source})`
const CUT_TOKEN = new RegExp(
  String.raw`\b(?:(${TOKENS.map(([, prefix]) => prefix).join('|')})|[A-Za-z]{2,10}[_.-])([\w+/=.-]{1,256})${TITLE_END}`,
  'g',
)
const CUT_PASSWORD = new RegExp(
  String.raw`(?:://[^\s/:@?#]{0,256}:(?!\d{1,5}\b)|PASSWORD=)([^\s/@?#]{1,256}?)${TITLE_END}`,
  'g',
)

/** DSH takes a title from the first bytes of a prompt. It may end in a credential that is now too short to be known. */
export function cutCredentialIn(title: string): Credential | undefined {
  for (const { index, 0: whole, 1: password = '' } of matchesOf(CUT_PASSWORD, title)) {
    const end = index + whole.length
    if (!PLACEHOLDER.test(password)) return { kind: 'password', start: end - password.length, end }
  }
  const cut = matchesOf(CUT_TOKEN, title).find(({ 1: prefix, 2: rest = '' }) =>
    prefix ? /[A-Z\d]/.test(rest) : rest.length >= 8 && looksRandom(rest),
  )
  return cut && { kind: 'api-key', start: cut.index, end: cut.index + cut[0].length }
}

function tokensIn(text: string, patterns: Patterns): Credential[] {
  const known: Credential[] = []
  const named: Credential[] = []
  const forLibrary: { start: number; word: string }[] = []
  const examine = (start: number, end: number): void => {
    const word = text.slice(start, end)
    for (const match of matchesOf(TOKEN, word)) {
      if (FOLDER_NAME.test(match[0]) && word.includes('/')) continue
      const [kind] = TOKENS[match.indexOf(match[0], 1) - 1] as (typeof TOKENS)[number]
      known.push({ kind, start: start + match.index, end: start + match.index + match[0].length })
    }
    if (word.length > LIBRARY_WORD.most || !MAY_BE_RANDOM.test(word)) return
    named.push(...namedTokensIn(text, start, end))
    if (word.length >= LIBRARY_WORD.least && VENDOR_MARK.test(word)) forLibrary.push({ start, word })
  }
  eachLongWord(text, (start, end) => {
    examine(start, end)
    ESCAPE_BEFORE_WORD.lastIndex = start - 1
    if (start > 0 && ESCAPE_BEFORE_WORD.test(text)) examine(ESCAPE_BEFORE_WORD.lastIndex, end)
  })
  if (known.length + named.length + forLibrary.length === 0) return known
  // Of two that begin together, the first names the kind, and the library knows more vendors.
  return [...askLibrary(forLibrary, patterns), ...known, ...named]
}

/** A quick test that most names and paths fail. */
const MAY_BE_RANDOM = /\d[A-Za-z]|[_.-][A-Za-z\d]{24}/

/** Looks ahead by a word's length and then back, so most characters of ordinary text are never read. */
function eachLongWord(text: string, visit: (start: number, end: number) => void): void {
  const isInWord = (index: number): boolean => {
    const code = text.charCodeAt(index)
    return code < IS_WORD_CODE.length && IS_WORD_CODE[code] === 1
  }
  for (let start = 0; start + SHORTEST_WORD <= text.length;) {
    let at = start + SHORTEST_WORD - 1
    while (at >= start && isInWord(at)) at--
    if (at < start) {
      for (at = start + SHORTEST_WORD; at < text.length && isInWord(at);) at++
      visit(start, at)
    }
    start = at + 1
  }
}

/** The library's patterns are many, so they run once, and over nothing but the words that may be tokens. */
function askLibrary(words: readonly { start: number; word: string }[], patterns: Patterns): Credential[] {
  if (words.length === 0) return []
  const found = patterns(words.map(({ word }) => word).join('\n')).toSorted((a, b) => b.start - a.start)
  const credentials: Credential[] = []
  let lineStart = 0
  for (const { start, word } of words) {
    const shift = start - lineStart
    lineStart += word.length + 1
    for (let next = found.at(-1); next && next.start < lineStart; found.pop(), next = found.at(-1))
      credentials.push({ kind: next.kind, start: next.start + shift, end: next.end + shift })
  }
  return credentials
}

function namedTokensIn(text: string, wordStart: number, wordEnd: number): Credential[] {
  const from = Math.max(0, wordStart - LONGEST_NAME)
  return matchesOf(NAMED_TOKEN, text.slice(from, wordEnd + 1)).flatMap(
    ({ index, 0: whole, 1: value = '', 2: call }) => {
      const end = from + index + whole.length
      const isToken = end > wordStart && !call && /\d/.test(value) && looksRandom(value)
      return isToken ? { kind: 'token', start: end - value.length, end } : []
    },
  )
}

function passwordsIn(text: string): Credential[] {
  const inAddresses = matchesOf(URL_PASSWORD, text)
  // Code has many a `password: request.password` and `password = sha256(…)`.
  const named = matchesOf(NAMED_PASSWORD, text).filter(
    ({ 2: value = '', 3: call }) =>
      !call && /\d/.test(value) && /[A-Za-z]/.test(value) && !/^\w+\.[a-z]/.test(value),
  )
  return [...inAddresses, ...named].flatMap(({ index, 1: before = '', 2: value = '', 3: after = '' }) => {
    const start = index + before.length
    return PLACEHOLDER.test(value)
      ? []
      : { kind: 'password', start, end: start + value.length, setting: { before, after } }
  })
}

/** What stands between the two lines of dashes, or between the first and a cut. Code that only names them has no key. */
function privateKeysIn(text: string): Credential[] {
  return matchesOf(KEY_BEGINS, text).flatMap(({ index, 0: header }) => {
    const start = index + header.length
    const [rest = ''] = text.slice(start, start + LONGEST_KEY).split('-----', 1)
    const body = rest.trimEnd().replace(/(?:\\{1,8}[nr]){1,4}$/, '')
    const isEnded = text.startsWith('-----END', start + rest.length)
    const isBare = /^[A-Za-z\d+/=\s\\]+$/.test(body) && (isEnded || /^\S{16}/.test(body))
    const lines = KEY_LINES.exec(body)?.[0] ?? ''
    const length = isEnded && lines ? body.length : lines.length || (isBare ? body.length : 0)
    return length > 0 ? { kind: 'private-key', start, end: start + length } : []
  })
}

/** `matchAll` copies its pattern first, which costs more than the search of a short text. */
function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = []
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match)
  return matches
}
