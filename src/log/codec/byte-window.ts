export type ByteStream = AsyncIterable<Uint8Array> | Iterable<Uint8Array>

/** The part of a stream that has been read but not yet taken. */
export class ByteWindow {
  bytes: Buffer = Buffer.alloc(0)
  /** Where in the stream `bytes` starts. */
  byteOffset = 0
  readonly #chunks: AsyncGenerator<Uint8Array>

  constructor(source: ByteStream) {
    this.#chunks = (async function* () {
      yield* source
    })()
  }

  /**
   * Reads more of the stream, and returns false at its end. The window at least doubles each time, so that the copying
   * stays linear while we wait for the end of a huge frame.
   */
  async grow(): Promise<boolean> {
    const parts: Uint8Array[] = [this.bytes]
    let added = 0
    while (added <= this.bytes.length) {
      const { done, value } = await this.#chunks.next()
      if (done) break
      parts.push(value)
      added += value.length
    }
    if (added > 0) this.bytes = Buffer.concat(parts)
    return added > 0
  }

  take(byteCount: number): Buffer {
    const taken = this.bytes.subarray(0, byteCount)
    this.bytes = this.bytes.subarray(byteCount)
    this.byteOffset += byteCount
    return taken
  }

  async close(): Promise<void> {
    await this.#chunks.return(undefined)
  }
}
