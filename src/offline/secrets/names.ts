/** What stands for a credential where it must not be shown: a mask for people, and an id for `erase`. */
import { type FoundSecret, linesOfKey } from '../../repair/secrets/parts.ts'

const MASK = '[secret]'
/** As in DSH's page, a key keeps its start, which says whose it is. These kinds have no such start. */
const HAS_NO_PREFIX = new Set(['password', 'token', 'private-key'])
const SHOWN_LENGTH = 8
const ID_LENGTH = 8
/** A password can be guessed, so its id is made from too little of its hash to confirm a guess. */
const PASSWORD_HASH_LENGTH = 2

export function maskOf(kind: string, value: string): string {
  return HAS_NO_PREFIX.has(kind) ? MASK : value.slice(0, Math.min(SHOWN_LENGTH, value.length / 3)) + MASK
}

/** Enough to know it by: the start of a key, or what stands around a password. */
export function describeSecret({ kind, value, setting }: FoundSecret): string {
  const masked = maskOf(kind, value)
  return setting ? `${setting.before.replace(/^:\/\/|["'\\]/g, '')}${masked}${setting.after}` : masked
}

export function idOf(found: FoundSecret): string {
  const { kind, value, setting } = found
  const text = kind === 'private-key' ? linesOfKey(value).join('') || value : value
  return hash(setting ? describeSecret(found) + hash(text).slice(0, PASSWORD_HASH_LENGTH) : text).slice(
    0,
    ID_LENGTH,
  )
}

/** Every command loads this file, and few of them meet a credential. */
function hash(text: string): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex')
}
