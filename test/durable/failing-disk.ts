import { appendFileSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'

export type ReadProblem =
  | { kind: 'none' }
  /** The power goes just before the call with this number. */
  | { kind: 'crash'; call: number }
  /** That call fails; if `forGood`, so does each later one. */
  | { kind: 'error'; call: number; forGood: boolean }
  | { kind: 'full'; freeBytes: number }

const ioError = (code) => Object.assign(new Error(`${code}: injected`), { code })

/**
 * A `Storage` over real files that knows what has not been synced. Writes are short at random. When the
 * power goes, a file keeps any part of its unsynced bytes, possibly as zeros, and a folder keeps any of its
 * unsynced changes.
 */
export class FailingDisk {
  /** The name of each call so far. */
  readonly calls: string[] = []
  /** Runs before each call. */
  onCall = async (_name: string) => {}
  #fault: ReadProblem
  #random: (below: number) => number
  #written = 0
  /** Files by path: as programs see them, and as of their folder's last sync. */
  #entries = new Map()
  #syncedEntries = new Map()
  #unsyncedChanges = []

  constructor(files: string | string[], fault: ReadProblem, random: (below: number) => number) {
    this.#fault = fault
    this.#random = random
    for (const file of [files].flat()) {
      const bytes = readFileSync(file)
      this.#entries.set(file, { bytes, synced: bytes })
    }
    this.#syncedEntries = new Map(this.#entries)
  }

  async open(path, flags) {
    await this.#call('open')
    if (flags === 'wx') {
      const created = { bytes: Buffer.alloc(0), synced: Buffer.alloc(0) }
      writeFileSync(path, '', { flag: 'wx' })
      this.#change(path, (entries) => entries.set(path, created))
    }
    const file = this.#entries.get(path)
    return {
      write: async (bytes) => {
        await this.#call('write')
        const free = this.#fault.kind === 'full' ? this.#fault.freeBytes - this.#written : Infinity
        if (free === 0) throw ioError('ENOSPC')
        const part = bytes.subarray(
          0,
          Math.min(free, this.#random(3) ? bytes.length : 1 + this.#random(bytes.length)),
        )
        appendFileSync(path, part)
        file.bytes = Buffer.concat([file.bytes, part])
        this.#written += part.length
        return { bytesWritten: part.length }
      },
      sync: async () => {
        await this.#call('sync')
        file.synced = file.bytes
      },
      chmod: () => this.#call('chmod'),
      // Only root makes this call, so counting it would make runs differ by user.
      chown: async () => {},
      close: () => this.#call('close'),
    }
  }

  async truncate(path, byteCount) {
    await this.#call('truncate')
    truncateSync(path, byteCount)
    const file = this.#entries.get(path)
    file.beforeTruncation = file.bytes
    file.bytes = file.bytes.subarray(0, byteCount)
  }

  async rename(from, to) {
    await this.#call('rename')
    renameSync(from, to)
    const file = this.#entries.get(from)
    this.#change(to, (entries) => entries.set(to, file).delete(from))
  }

  async remove(path) {
    await this.#call('remove')
    rmSync(path, { force: true })
    this.#change(path, (entries) => entries.delete(path))
  }

  async syncFolder(path) {
    await this.#call('syncFolder')
    for (const { folder, change } of this.#unsyncedChanges) if (folder === path) change(this.#syncedEntries)
    this.#unsyncedChanges = this.#unsyncedChanges.filter(({ folder }) => folder !== path)
  }

  /** Leaves in the real folders what the disk holds when the machine comes back. */
  losePower() {
    for (const path of this.#entries.keys()) rmSync(path)
    for (const { change } of this.#unsyncedChanges) if (this.#random(2)) change(this.#syncedEntries)
    for (const [path, file] of this.#syncedEntries) writeFileSync(path, this.#remainsOf(file))
  }

  #remainsOf({ bytes, synced, beforeTruncation }) {
    if (bytes === synced) return synced
    const longest = beforeTruncation ?? bytes
    const kept = synced.length + this.#random(longest.length - synced.length + 1)
    const remains = Buffer.from(longest.subarray(0, kept))
    return this.#random(4) ? remains : remains.fill(0, synced.length)
  }

  #change(path, change) {
    change(this.#entries)
    this.#unsyncedChanges.push({ folder: dirname(path), change })
  }

  async #call(name) {
    const number = this.calls.push(name) - 1
    await this.onCall(name)
    const fault = this.#fault
    if (fault.kind !== 'crash' && fault.kind !== 'error') return
    const lasts = fault.kind === 'crash' || fault.forGood
    if (number === fault.call || (lasts && number > fault.call)) throw ioError('EIO')
  }
}
