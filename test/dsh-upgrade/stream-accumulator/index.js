/** Collects a reply's chunks as raw stream records. DSH's own class also packs runs of deltas, which is optional. */
export class AssistantStreamAccumulator {
  #records = []

  push({ time, chunk }) {
    this.#records.push({ type: 'chunk', time, chunk })
  }

  snapshot() {
    return this.#records
  }
}
