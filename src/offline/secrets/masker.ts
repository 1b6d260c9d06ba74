/** Hiding credentials in what people are shown. Text is masked before it is cut or escaped, which could disguise them. */
import { isList, isObject } from '../../log/json.ts'
import { countBelow } from '../../recall/tree/spans.ts'
import { type Credential, cutCredentialIn } from '../../repair/secrets/credentials.ts'
import { type FoundSecret, type SecretPart, partsOfFound } from '../../repair/secrets/parts.ts'
import { Secret } from '../../repair/secrets/secret.ts'
import { credentialsIn } from './detector.ts'
import { TERMINAL_ESCAPE } from './escapes.ts'
import { idOf, maskOf } from './names.ts'

/** A credential that overlaps an excerpt lies within this distance of it. */
const LONGEST_CREDENTIAL = 20_000
const LONGEST_CUT = 100
/** Each one that is remembered makes the search of later text a little slower. */
const MOST_REMEMBERED = 32
/** What can stand inside a credential unseen: a terminal's code, also as JSON spells it, or Markdown's backslash. */
const UNSEEN = new RegExp(String.raw`${TERMINAL_ESCAPE.source}|\\u001b\[[\d;]*[mK]|\\(?=[_-])`, 'g')
// oxlint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;]*m/g

export class Masker {
  /** The credentials that have been masked, by the ids that a scan gives them. */
  readonly ids = new Set<string>()
  /** Set where the user has asked to see them. */
  showsSecrets: boolean
  readonly #idsByValue = new Map<string, string>()
  /** A title is cut from one of the first messages. */
  readonly #firstValues: string[] = []
  /** Passwords and the like are known only by what stands around them. Once seen there, they are masked anywhere. */
  readonly #rememberedParts: SecretPart[] = []
  #remembered: Secret | undefined

  constructor({ showSecrets = false }: { readonly showSecrets?: boolean } = {}) {
    this.showsSecrets = showSecrets
  }

  text(text: string): string {
    return this.showsSecrets ? text : this.#replace(text, this.#find(text), this.ids)
  }

  /** A title may end within a credential. */
  title(title: string): string {
    const masked = this.text(title)
    const cut = !this.showsSecrets && cutCredentialIn(masked)
    return cut ? this.#replace(masked, [cut], this.ids) : masked
  }

  /** Part of a text. A credential that reaches into it is masked as a whole, and its id is added to `ids`. */
  excerpt(text: string, start: number, end: number, ids: Set<string>): string {
    if (this.showsSecrets) return text.slice(start, end)
    const from = Math.max(0, start - LONGEST_CREDENTIAL)
    const near = text.slice(from, end + LONGEST_CREDENTIAL)
    const reaching = this.#find(near).filter((each) => each.end > start - from && each.start < end - from)
    return this.#replace(near, reaching, ids, start - from, end - from)
  }

  /** A copy of plain data with every text in it masked. Instances of classes are left as they are. */
  value<Value>(value: Value): Value {
    if (this.showsSecrets) return value
    const before = this.#remembered
    const masked = this.#within(value)
    // A password may have stood by itself before it was seen as one.
    return (this.#remembered === before ? masked : this.#within(masked)) as Value
  }

  #within(value: unknown, key?: string): unknown {
    if (typeof value === 'string') return key === 'title' ? this.title(value) : this.text(value)
    if (isList(value)) return value.map((item) => this.#within(item))
    if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return value
    return Object.fromEntries(
      Object.entries(value).map(([name, member]) => [name, this.#within(member, name)]),
    )
  }

  /** In the order of the text. Some may overlap. */
  #find(text: string): Credential[] {
    const seen = text.replace(UNSEEN, '')
    if (seen.length === text.length) return this.#findPlain(text)
    // `grep` colours the part of a key that it matched. A code may also hold a credential, in a link's address.
    const across = placedIn(text, this.#findPlain(seen))
    return [...across, ...this.#findPlain(text)].sort((a, b) => a.start - b.start)
  }

  #findPlain(text: string): Credential[] {
    const whole = credentialsIn(text)
    for (const { kind, start, end, setting } of whole)
      this.#learn({ kind, value: text.slice(start, end), setting })
    const repeats = (this.#remembered?.findIn(text) ?? []).map(({ start, end }) => ({
      kind: 'password',
      start,
      end,
    }))
    return [...whole, ...repeats, ...beforeEllipses(text)].sort((a, b) => a.start - b.start)
  }

  #learn(found: FoundSecret): void {
    if (this.#idsByValue.has(found.value)) return
    this.#idsByValue.set(found.value, idOf(found))
    if (this.#firstValues.length < MOST_REMEMBERED) this.#firstValues.push(found.value)
    if (
      !(found.kind === 'password' || found.kind === 'token') ||
      this.#rememberedParts.length >= MOST_REMEMBERED
    )
      return
    const parts = partsOfFound(found).filter(({ setting }) => !setting)
    if (parts.length === 0) return
    this.#rememberedParts.push(...parts)
    this.#remembered = new Secret([...this.#rememberedParts])
  }

  #replace(
    text: string,
    credentials: readonly Credential[],
    ids: Set<string>,
    from = 0,
    to = text.length,
  ): string {
    let masked = ''
    let maskedUpTo = -1
    for (const { kind, start, end } of credentials) {
      if (start >= maskedUpTo) {
        const value = text.slice(start, end).replace(UNSEEN, '')
        // The last of these may be the one that ends a colour.
        const colours = text.slice(start, end).match(COLOUR)?.join('') ?? ''
        masked += text.slice(Math.max(from, maskedUpTo), start) + maskOf(kind, value) + colours
        ids.add(this.#idOf(kind, value))
      }
      maskedUpTo = Math.max(maskedUpTo, end)
    }
    return masked + text.slice(Math.max(from, maskedUpTo), to)
  }

  /** What a cut has left of a credential is not counted as a second one. */
  #idOf(kind: string, value: string): string {
    const whole = this.#firstValues.find((each) => each !== value && each.startsWith(value))
    return this.#idsByValue.get(whole ?? value) ?? idOf({ kind, value })
  }
}

/** Takes credentials that were found in the text without its unseen parts, and gives their places in the text itself. */
function placedIn(text: string, credentials: readonly Credential[]): Credential[] {
  if (credentials.length === 0) return []
  let skipped = 0
  const gaps = Array.from(text.matchAll(UNSEEN), ({ index, 0: { length } }) => {
    skipped += length
    return { seq: index + length - skipped, skipped }
  })
  const placeOf = (offset: number): number => offset + (gaps[countBelow(gaps, offset + 1) - 1]?.skipped ?? 0)
  return credentials.map(({ kind, start, end }) => ({
    kind,
    start: placeOf(start),
    end: placeOf(end - 1) + 1,
  }))
}

/** Text that was shortened before it reached us, such as a value quoted in an error. */
function beforeEllipses(text: string): Credential[] {
  const found: Credential[] = []
  for (let from = 0, at = text.indexOf('…'); at !== -1; from = at + 1, at = text.indexOf('…', from)) {
    const shift = Math.max(from, at - LONGEST_CUT)
    const cut = cutCredentialIn(text.slice(shift, at))
    if (cut) found.push({ kind: cut.kind, start: cut.start + shift, end: cut.end + shift })
  }
  return found
}
