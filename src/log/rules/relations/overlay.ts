/**
 * A map that can be copied in constant time. The copy looks up in its base whatever it has not set itself, so the base
 * must not change while the copy is in use.
 */
export class Overlay<Key, Value> {
  readonly #own = new Map<Key, Value>()
  readonly #base: Overlay<Key, Value> | undefined

  constructor(base?: Overlay<Key, Value>) {
    this.#base = base
  }

  get(key: Key): Value | undefined {
    return this.#own.get(key) ?? this.#base?.get(key)
  }

  /** Gives the value that the key had before. */
  swap(key: Key, value: Value): Value | undefined {
    const before = this.get(key)
    this.#own.set(key, value)
    return before
  }
}
