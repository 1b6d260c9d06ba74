import { LIMITS, overLimit } from '../limits.ts'
import { withoutStream } from './reply-stream.ts'

/** Lines are looked for in this much text at a time, so no pattern ever runs over more. */
const BLOCK_BYTES = 2 ** 16

/** Cuts plain text into lines, however it is cut into pieces. */
export class LineSplitter {
  /** The bytes of the whole lines so far. While a line is being handed on, that one is not counted yet. */
  byteOffset = 0
  /** Hand on replies with an empty `stream`, where the stored one is sound. */
  skipsStreams = false
  #pending: Buffer[] = []
  #pendingBytes = 0

  get isMidLine(): boolean {
    return this.#pendingBytes > 0
  }

  write(bytes: Buffer, onLine: (line: string) => void): void {
    for (let start = 0; start < bytes.length; start += BLOCK_BYTES)
      this.#writeBlock(bytes.subarray(start, start + BLOCK_BYTES), onLine)
  }

  #writeBlock(bytes: Buffer, onLine: (line: string) => void): void {
    // A character for each byte. It is searched and cut much faster than a buffer is.
    const latin1 = bytes.toString('latin1')
    let start = 0
    for (let end = latin1.indexOf('\n'); end !== -1; end = latin1.indexOf('\n', start)) {
      const lineBytes = this.#checkLength(end - start)
      onLine(
        this.isMidLine
          ? this.takeRest(bytes.subarray(start, end))
          : this.#decode(latin1.slice(start, end), bytes, start),
      )
      this.byteOffset += lineBytes + 1
      start = end + 1
    }
    if (start === bytes.length) return
    this.#pendingBytes = this.#checkLength(bytes.length - start)
    this.#pending.push(Buffer.from(bytes.subarray(start)))
  }

  /** Takes the line that has not ended yet. */
  takeRest(...more: Buffer[]): string {
    const line = Buffer.concat([...this.#pending, ...more]).toString()
    this.#pending = []
    this.#pendingBytes = 0
    return line
  }

  #decode(latin1: string, bytes: Buffer, start: number): string {
    const shortened = this.skipsStreams ? withoutStream(latin1, bytes, start) : undefined
    return shortened ?? bytes.toString('utf8', start, start + latin1.length)
  }

  #checkLength(moreBytes: number): number {
    const byteCount = this.#pendingBytes + moreBytes
    return byteCount > LIMITS.rowBytes ? overLimit('the row', LIMITS.rowBytes, 'bytes') : byteCount
  }
}
