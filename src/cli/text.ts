/** Text on its way to a terminal. */

/** Control characters other than tab and line feed, and the marks that reorder or break a line. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u202A-\u202E\u2066-\u2069\u2028\u2029]/gu

/** Spells out whatever a terminal would act on, as JSON does. Text from a log passes through here or `oneLine`. */
export function safe(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

export function oneLine(text: string): string {
  return safe(text.replace(/\s+/g, (space) => (/[\t\n\r]/.test(space) ? ' ' : space)).trim())
}
