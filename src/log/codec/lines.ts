import { LIMITS, overLimit } from '../limits.ts'

const LINE_END = 0x0a

/** Cuts plain text into lines, however it is cut into pieces. */
export class LineSplitter {
  /** The bytes of the whole lines so far. While a line is being handed on, that one is not counted yet. */
  byteOffset = 0
  #pending: Buffer[] = []
  #pendingBytes = 0

  get isMidLine(): boolean {
    return this.#pendingBytes > 0
  }

  write(bytes: Buffer, onLine: (line: string) => void): void {
    let start = 0
    for (let end = bytes.indexOf(LINE_END); end !== -1; end = bytes.indexOf(LINE_END, start)) {
      const lineBytes = this.#checkLength(end - start)
      // UTF-8 is the default, and naming it would cost a look-up for each line.
      onLine(
        this.isMidLine ? this.takeRest(bytes.subarray(start, end)) : bytes.toString(undefined, start, end),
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

  #checkLength(moreBytes: number): number {
    const byteCount = this.#pendingBytes + moreBytes
    return byteCount > LIMITS.rowBytes ? overLimit('the row', LIMITS.rowBytes, 'bytes') : byteCount
  }
}
