/** Hiding credentials in what people are shown. */
import type { Credential } from '../../repair/secrets/credentials.ts'
import { credentialsIn } from './detector.ts'

const MASK = '[secret]'
/** As in DSH's page, a key keeps its start, which says whose it is. These kinds have no such start. */
const HAS_NO_PREFIX = new Set(['password', 'token', 'private-key'])
const SHOWN_LENGTH = 8

export function maskOf(kind: string, value: string): string {
  return HAS_NO_PREFIX.has(kind) ? MASK : value.slice(0, Math.min(SHOWN_LENGTH, value.length / 3)) + MASK
}

export function maskSecrets(text: string): string {
  return masked(text, credentialsIn(text))
}

function masked(text: string, credentials: readonly Credential[]): string {
  let result = ''
  let from = 0
  for (const { kind, start, end } of credentials) {
    result += text.slice(from, start) + maskOf(kind, text.slice(start, end))
    from = end
  }
  return result + text.slice(from)
}
