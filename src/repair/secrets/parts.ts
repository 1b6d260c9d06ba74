/**
 * What to look for, given a secret. People give more than the secret itself: an address with a password in it, a line
 * of settings, a whole file. Only a part that is secret by itself is ever looked for apart from the rest.
 */
import type { Result } from '../../log/result.ts'
import type { Credential } from './credentials.ts'
import { withoutJsonEscapes, withoutUrlEscapes } from './escapes.ts'
import { looksRandom } from './randomness.ts'

/** Anything shorter is likely to stand in text that has nothing to do with the secret. */
export const SECRET_LENGTH = { least: 8, most: 16_384 } as const

export interface SecretRefusal {
  readonly code: 'too-short' | 'too-long' | 'not-text'
  readonly message: string
}

/** One text to look for. It is plain data, so that it can be sent to another thread. */
export interface SecretPart {
  readonly text: string
  /** It counts only between these two texts, which are not erased. */
  readonly setting?: Credential['setting']
  /** It is all of the secret, and not something from within it. */
  readonly isWhole: boolean
  /** It could be there by chance, so it counts only as a word of its own, in a file that is known to hold the secret. */
  readonly isGuessable?: boolean
  /** Set if a piece of it may be found where text was cut. So many of its first characters are alike in other keys. */
  readonly sharedLength?: number
}

/** A credential, apart from the text that it was found in. */
export interface FoundSecret extends Pick<Credential, 'kind' | 'setting'> {
  readonly value: string
}

/** Keys begin with a host, a vendor's name, a version, an account's number, a JWT's claims, or the layout of a key file. */
const SHARED_START =
  /^(?:\w+:\/\/[^/]*\/|eyJ[\w-]+\.|[a-z]{2,10}\d{0,2}[-_.](?=.{16})|\d+[-:](?=.{16})|AIzaSy|A[KS]IA\w{8}|LTAI5t|AKID|11[A-Z\d]{7})*/
const KEY_FILE_START = /^(?:MII.{49}|M[C-I].{20}|NhAAAAAwEAAQAAA...|QyNTUxOQAAAC.)/
/** Every key of OpenSSH's begins with this line. */
const OPENSSH_LINE = /^b3BlbnNzaC1rZXktdjE/
const PUBLIC_BLOCK = /-----BEGIN (?:CERTIFICATE|[A-Z ]{0,20}PUBLIC KEY)[^]*?-----END/g
const KEY_LINE = /[A-Za-z\d+/]{16,}={0,2}/g
const SHORTEST_RANDOM_PASSWORD = 12

/** Space around the text is no part of the secret. */
export function partsOfGiven(
  given: string,
  credentialsIn: (text: string) => readonly Credential[],
): Result<SecretPart[], SecretRefusal> {
  const text = given.replaceAll('\r\n', '\n').trim()
  const error = refusalOf(text)
  if (error) return { ok: false, error }

  const inner = credentialsIn(text).map(({ kind, start, end }) => ({ kind, value: text.slice(start, end) }))
  const isOneKey = inner.length === 0 ? !/\s/.test(text) : inner[0]?.value === text
  if (isOneKey) return { ok: true, value: spellingsOf(keyParts(text, true)) }
  // A list of codes has one on each line.
  const codes = text
    .replace(PUBLIC_BLOCK, '')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /^[\w+/-]{8,}={0,2}$/.test(line) && looksRandom(line) && !OPENSSH_LINE.test(line))
  const wholes = [text, text.replaceAll('\n', '\r\n'), text.replace(/\s+/g, ' ')]
  const parts = [
    ...wholes.map((form) => ({ text: form, isWhole: true })),
    ...inner.flatMap((found) => partsWithin(found, false)),
    ...codes.map((code) => keyPart(code, false)),
  ]
  return { ok: true, value: spellingsOf(parts) }
}

/** For a credential that a scan has found. */
export function partsOfFound(found: FoundSecret): SecretPart[] {
  const { kind, value, setting } = found
  const isWhole = kind === 'private-key' || setting !== undefined
  return spellingsOf([...(isWhole ? [{ text: value, setting, isWhole }] : []), ...partsWithin(found, true)])
}

/** The lines of a private key, without the line numbers, quotes and escapes that may stand between them. */
export function linesOfKey(body: string): string[] {
  const plain = withoutJsonEscapes(withoutJsonEscapes(body))
  return (plain.match(KEY_LINE) ?? []).filter((line) => !OPENSSH_LINE.test(line))
}

function partsWithin({ kind, value }: FoundSecret, isWhole: boolean): SecretPart[] {
  if (kind === 'private-key') return linesOfKey(value).map((line) => keyPart(line, false))
  if (kind !== 'password') return keyParts(value, isWhole)
  return [value, withoutUrlEscapes(value)].flatMap((text): SecretPart[] => {
    if (text.length >= SHORTEST_RANDOM_PASSWORD && looksRandom(text)) return keyParts(text, isWhole)
    // A password such as `postgres` is a word that means something else wherever it stands alone.
    const isWord = text.length < SECRET_LENGTH.least || /^[A-Z]?[a-z]+(?:[-_][a-z]+)?$|^[A-Z_]+$/.test(text)
    return isWord ? [] : [{ text, isWhole, isGuessable: true }]
  })
}

/** A key also travels in Base64, as in a header for basic authentication or in a secret of Kubernetes. */
function keyParts(text: string, isWhole: boolean): SecretPart[] {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('')
  // It may begin at any of the three bytes of a group. The characters that it shares with its neighbours are left out.
  const encoded = [0, 1, 2].map((shift) =>
    btoa(' '.repeat(shift) + bytes).slice(
      Math.ceil((shift * 4) / 3),
      Math.floor(((shift + bytes.length) * 4) / 3),
    ),
  )
  const isTelling = text.length >= SHORTEST_RANDOM_PASSWORD
  return [keyPart(text, isWhole), ...(isTelling ? encoded.map((form) => ({ text: form, isWhole })) : [])]
}

function keyPart(text: string, isWhole: boolean): SecretPart {
  const [shared = ''] = KEY_FILE_START.exec(text) ?? SHARED_START.exec(text) ?? []
  return { text, isWhole, sharedLength: shared.length }
}

/** Each part once, with its accents joined and apart. */
function spellingsOf(parts: readonly SecretPart[]): SecretPart[] {
  const spelled = parts.flatMap((part) =>
    [part.text, part.text.normalize('NFC'), part.text.normalize('NFD')].map((text) => ({ ...part, text })),
  )
  return [...new Map(spelled.map((part) => [JSON.stringify(part), part])).values()]
}

function refusalOf(text: string): SecretRefusal | undefined {
  const { least, most } = SECRET_LENGTH
  const refuse = (code: SecretRefusal['code'], why: string): SecretRefusal => ({
    code,
    message: `the secret ${why}`,
  })
  if (/[\0\uFFFD]/.test(text) || !text.isWellFormed()) return refuse('not-text', 'is not UTF-8 text')
  if (text.length > most) return refuse('too-long', `is over the limit of ${most} characters`)
  if (text === '') return refuse('too-short', 'is empty')
  if (text.length < least)
    return refuse('too-short', `is too short: under ${least} characters, it would match other text too`)
  return undefined
}
