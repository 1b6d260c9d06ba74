/** Keys that open nothing. They are put together here, so that no scanner takes the tests for a leak. */
import { createHash } from 'node:crypto'

/** Letters and digits that look random, and are the same for the same seed. */
export function madeUp(length: number, seed = '') {
  const bytes = createHash('shake256', { outputLength: 2 * length }).update(seed)
  return bytes.digest('base64').replace(/\W/g, '').slice(0, length)
}

/** In the layout of OpenSSH, whose first line is the same in every key. */
export function privateKey(seed: string) {
  const dashes = (word) => `-----${word} OPENSSH PRIVATE KEY-----`
  const first = 'b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW'
  return [dashes('BEGIN'), first, ...madeUp(250, seed).match(/.{1,70}/g), dashes('END')].join('\n')
}
