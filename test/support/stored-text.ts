import { readFileSync, readdirSync } from 'node:fs'
import { join, relative } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'

const ZSTD_MAGIC = Buffer.from('28b52ffd', 'hex')

/** A file's text, decompressed by Node alone. */
export function storedText(file: string) {
  let bytes = readFileSync(file)
  if (!bytes.subarray(0, 4).equals(ZSTD_MAGIC)) return bytes.toString()
  const frames = []
  while (bytes.length > 0) {
    const { buffer, engine } = zstdDecompressSync(bytes, { info: true })
    frames.push(buffer)
    bytes = bytes.subarray(engine.bytesWritten)
  }
  return Buffer.concat(frames).toString()
}

/** The text of every file below a folder, by its path from there. Installed packages and locks are left out. */
export function textsBelow(folder: string): Record<string, string> {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter(
      (entry) =>
        entry.isFile() && !entry.parentPath.includes('node_modules') && entry.name !== 'session.lock',
    )
    .map(({ parentPath, name }) => join(parentPath, name))
  return Object.fromEntries(files.map((file) => [relative(folder, file), storedText(file)]))
}

/** The files below a folder that hold any eight characters of the secret in a row, also across stream deltas. */
export function filesHolding(secret: string, folder: string) {
  const pieces = Array.from({ length: secret.length - 7 }, (_, start) => secret.slice(start, start + 8))
  return Object.entries(textsBelow(folder))
    .filter(([, text]) => pieces.some((piece) => text.replaceAll('","', '').includes(piece)))
    .map(([file]) => file)
}
