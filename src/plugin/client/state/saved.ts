/** What has to outlive a reload. It is kept in the browser's local storage, where DSH keeps its own drafts. */
import * as v from 'valibot'
import type { Block } from '../../../log/content.ts'
import { isObject } from '../../../log/json.ts'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'

export const BLOCKS = v.array(v.custom<Block>(isObject))

/** Values of one shape, each under a key of its own, so that two tabs do not overwrite each other's. */
export class Saved<Value> {
  readonly #prefix: string
  readonly #shape: v.GenericSchema<unknown, Value>

  constructor(name: string, shape: v.GenericSchema<unknown, Value>) {
    this.#prefix = `${PLUGIN_NAME}.${name}.`
    this.#shape = shape
  }

  get(key: string): Value | undefined {
    return orNothing(() => v.parse(this.#shape, JSON.parse(localStorage.getItem(this.#prefix + key) ?? '')))
  }

  all(): Value[] {
    const keys = orNothing(() => Object.keys(localStorage)) ?? []
    return keys
      .filter((key) => key.startsWith(this.#prefix))
      .flatMap((key) => this.get(key.slice(this.#prefix.length)) ?? [])
  }

  /** Only the members that the shape names are stored. Undefined removes the value. */
  set(key: string, value: Value | undefined): void {
    orNothing(() =>
      value === undefined
        ? localStorage.removeItem(this.#prefix + key)
        : localStorage.setItem(this.#prefix + key, JSON.stringify(v.parse(this.#shape, value))),
    )
  }
}

/** The storage may be full, turned off, or hold something else. The page then goes on with what it has in memory. */
function orNothing<Value>(use: () => Value): Value | undefined {
  try {
    return use()
  } catch {
    return undefined
  }
}
