/** Text that is stored inside other text: escaped for JSON, perhaps several times over, or for a URL. */

export interface Span {
  readonly start: number
  readonly end: number
}

interface Escape {
  readonly pattern: RegExp
  /** Gives one character. */
  readonly decode: (escaped: string) => string
}

const JSON_ESCAPE: Escape = {
  pattern: /\\(?:u[\dA-Fa-f]{4}|["\\/bfnrt])/g,
  decode: (escaped) => JSON.parse(`"${escaped}"`),
}
/** One character of UTF-8, of one to three bytes. Forms that no encoder writes are left out, so decoding cannot fail. */
const URL_ESCAPE: Escape = {
  pattern: /%(?:[0-7][\da-f]|(?:c[2-9a-f]|d[\da-f]|e[1-9a-cef]%[89ab][\da-f])%[89ab][\da-f])/gi,
  decode: decodeURIComponent,
}
/** A quoted transcript of a tool call that writes a JSON file is three deep, and its stored row is four. */
const DEEPEST_ESCAPE = 4
/** How many characters one character can become. */
export const LONGEST_ESCAPE = 2 ** DEEPEST_ESCAPE
const ANY_ESCAPE = String.raw`\\{1,${LONGEST_ESCAPE}}(?:u[\dA-Fa-f]{4}|[^\\])|(?:%[\dA-Fa-f]{2}){1,3}`

export function withoutJsonEscapes(text: string): string {
  return text.replace(JSON_ESCAPE.pattern, JSON_ESCAPE.decode)
}

export function withoutUrlEscapes(text: string): string {
  return text.replace(URL_ESCAPE.pattern, URL_ESCAPE.decode)
}

/** What `find` finds in the text as it is and under each escape, as spans of the text itself. */
export function findUnderEscapes<Found extends Span>(
  text: string,
  find: (plain: string) => Found[],
  depth = 0,
): Found[] {
  const deeper = (plain: string): Found[] => findUnderEscapes(plain, find, depth + 1)
  return [
    ...find(text),
    ...findUnder(URL_ESCAPE, text, find),
    ...(depth < DEEPEST_ESCAPE ? findUnder(JSON_ESCAPE, text, deeper) : []),
  ]
}

/**
 * The source of a pattern that matches somewhere in this text, however it is escaped. Letters and digits never are.
 * `between` is a pattern for what may stand between any two characters.
 */
export function patternWithin(text: string, between = ''): string {
  // Backslashes in a row can be read in too many ways, and a pattern that begins with an escape is slow.
  const [stretch = ''] = text.split('\\').sort((a, b) => b.length - a.length)
  const trimmed = /[A-Za-z\d](?:[^]*[A-Za-z\d])?/.exec(stretch)?.[0] ?? stretch
  const patternOf = (char: string): string =>
    /[A-Za-z\d]/.test(char)
      ? char
      : `(?:\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}|${ANY_ESCAPE})`
  return trimmed.split('').map(patternOf).join(between)
}

/** No span splits an escape. */
function findUnder<Found extends Span>(
  { pattern, decode }: Escape,
  text: string,
  find: (plain: string) => Found[],
): Found[] {
  const plain = text.replace(pattern, decode)
  const spans = plain.length === text.length ? [] : find(plain)
  if (spans.length === 0) return spans

  // For each character of `plain` and for its end, the place in `text`.
  const places = new Uint32Array(plain.length + 1)
  let [from, to] = [0, 0]
  for (const { index, 0: escaped } of text.matchAll(pattern)) {
    while (from <= index) places[to++] = from++
    from = index + escaped.length
  }
  while (from <= text.length) places[to++] = from++
  return spans.map((span) => ({ ...span, start: places[span.start], end: places[span.end] }))
}
