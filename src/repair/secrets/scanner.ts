/** Listing the credentials in the rows of a log. */
import type { Credential } from './credentials.ts'
import { withoutJsonEscapes } from './escapes.ts'
import type { FoundSecret } from './parts.ts'
import { type Row, type RowName, RowWalker, nameOf } from './rows.ts'

export interface Sighting extends FoundSecret {
  /** The rows that hold it, each once. */
  readonly rows: RowName[]
}

/** `a://:b@c` is the shortest text with a credential. */
const SHORTEST_TEXT = 8
const LONG_ROW = 2 ** 18
const CUT_AFTER = /^(?:$|…|\.\.|\n{1,2}\[| ?[(（]\d+[)）]$)/

export class Scanner extends RowWalker {
  readonly #credentialsIn: (text: string) => readonly Credential[]
  readonly #sightings = new Map<string, Sighting>()

  constructor(credentialsIn: (text: string) => readonly Credential[]) {
    super()
    this.#credentialsIn = credentialsIn
  }

  get sightings(): Sighting[] {
    return [...this.#sightings.values()]
  }

  /** The detector sees through JSON, so most rows need no parsing. A long row would cost too much to search twice. */
  protected needOf(json: string): 'texts' | 'nothing' {
    return json.length > LONG_ROW || this.#credentialsIn(json).length > 0 ? 'texts' : 'nothing'
  }

  protected onText(text: string, row: Row, key: string): string {
    // A signature is random bytes in Base64, which now and then spell the start of a key.
    if (text.length < SHORTEST_TEXT || /signature$/i.test(key)) return text
    for (const { kind, start, end, setting } of this.#credentialsIn(text)) {
      // A tool call's arguments are JSON. The copy no longer keeps the whole text in memory.
      const written = text.slice(start, end)
      const value = structuredClone(/^[{[]/.test(text) ? withoutJsonEscapes(written) : written)
      const isCut = !setting && CUT_AFTER.test(text.slice(end, end + SHORTEST_TEXT))
      const { rows } = this.#sightingOf({ kind, value, setting: structuredClone(setting) }, isCut)
      const name = nameOf(row)
      if (rows.length === 0 || rows.at(-1)?.seq !== name.seq) rows.push(name)
    }
    return text
  }

  /** A key that was cut short, as in a title, is the same key that was seen whole before. */
  #sightingOf(found: FoundSecret, isCut: boolean): Sighting {
    const key = JSON.stringify(found)
    const sighting = this.#sightings.get(key) ??
      (isCut ? this.sightings.find(({ value }) => value.startsWith(found.value)) : undefined) ?? {
        ...found,
        rows: [],
      }
    if (sighting.rows.length === 0) this.#sightings.set(key, sighting)
    return sighting
  }
}
