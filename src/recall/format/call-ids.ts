/** New ids for copied tool calls. The page of DSH 0.1 cannot load a history in which a call id repeats. */

const MARK_LENGTH = 6
/** What release 0.2.0 put behind the id of a copied call, and some providers refuse. */
const OLD_SUFFIX = /__[\da-z]+$/

/**
 * An id in the shape of the provider's own, made unique by `serial`. Providers check their ids: Mistral takes exactly
 * nine letters or digits, OpenAI at most 40 characters, and Kimi a name and a counter. So a random id keeps its length
 * and has its last characters overwritten, and a counter stays a number.
 */
export function newCallId(id: string, serial: number, isCopy: boolean): string {
  // For OpenAI's Responses, DSH stores `call|item`. The item's id ties the call to its reasoning, and must not change.
  const [call = '', ...item] = (isCopy ? id.replace(OLD_SUFFIX, '') : id).split('|')
  const tail = /[\da-z]*$/i.exec(call)?.[0] ?? ''
  const mark = /^\d+$/.test(tail)
    ? String(10 ** (MARK_LENGTH - 1) + serial)
    : `r${serial.toString(36).padStart(MARK_LENGTH - 1, '0')}`
  return [(tail.length > mark.length ? call.slice(0, -mark.length) : call) + mark, ...item].join('|')
}
