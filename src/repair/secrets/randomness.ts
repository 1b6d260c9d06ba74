/** Telling the random part of a credential from words, names and addresses. */

/** Where letters and digits meet, or a capital follows a small letter. Words have few such places. */
const IRREGULAR = /[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[!#$%^&*+~]/g
const TOO_LONG_FOR_A_WORD = /[a-z\d]{20}|[A-Z\d]{16}|[A-Za-z\d]{32}/

export function looksRandom(text: string): boolean {
  const irregularCount = text.match(IRREGULAR)?.length ?? 0
  return irregularCount >= Math.max(2, text.length / 4) || TOO_LONG_FOR_A_WORD.test(text)
}
