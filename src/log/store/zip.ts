/**
 * Reads DSH's export zip. DSH streams it, so only the directory at its end has the sizes and checksums: a reader
 * that goes front to back has to guess where an entry ends, and cannot tell a damaged one.
 */
import { createReadStream } from 'node:fs'
import { open } from 'node:fs/promises'
import { pipeline } from 'node:stream'
import { crc32, createInflateRaw } from 'node:zlib'
import { LIMITS, overLimit } from '../limits.ts'
import { fail, show } from '../problem.ts'

/** The rule id of a zip that cannot be read. */
export const ZIP = 'ZIP'

export interface ZipEntry {
  readonly name: string
  readonly flags: number
  readonly method: number
  readonly checksum: number
  readonly storedBytes: number
  readonly expandedBytes: number
  /** Of the entry's own header. */
  readonly byteOffset: number
}

const END_RECORD = { magic: 'PK\x05\x06', bytes: 22, mostCommentBytes: 0xffff }
const DIRECTORY_RECORD_BYTES = 46
const ENTRY_HEADER_BYTES = 30
const MOST_DIRECTORY_BYTES = 64 * 2 ** 20
const STORED = 0
const DEFLATED = 8
const ENCRYPTED = 1
const SEE_ZIP64 = 0xffffffff

export async function listZip(file: string, fileBytes: number): Promise<ZipEntry[]> {
  const tailBytes = Math.min(fileBytes, END_RECORD.bytes + END_RECORD.mostCommentBytes)
  const tail = await readAt(file, fileBytes - tailBytes, tailBytes)
  const end = tail.lastIndexOf(END_RECORD.magic, -END_RECORD.bytes, 'latin1')
  if (end === -1) fail(ZIP, 'the zip is cut off: the list of its files is missing. Export it again')
  const directoryBytes = tail.readUInt32LE(end + 12)
  if (directoryBytes > MOST_DIRECTORY_BYTES)
    overLimit("the zip's list of files", MOST_DIRECTORY_BYTES, 'bytes')
  const directory = await readAt(file, narrow(tail.readUInt32LE(end + 16)), directoryBytes)

  const entries: ZipEntry[] = []
  for (let at = 0; at + DIRECTORY_RECORD_BYTES <= directory.length;) {
    if (directory.toString('latin1', at, at + 4) !== 'PK\x01\x02')
      fail(ZIP, "the zip's list of files is damaged")
    const nameEnd = at + DIRECTORY_RECORD_BYTES + directory.readUInt16LE(at + 28)
    entries.push({
      name: directory.toString('utf8', at + DIRECTORY_RECORD_BYTES, nameEnd).replaceAll('\\', '/'),
      flags: directory.readUInt16LE(at + 8),
      method: directory.readUInt16LE(at + 10),
      checksum: directory.readUInt32LE(at + 16),
      storedBytes: narrow(directory.readUInt32LE(at + 20)),
      expandedBytes: narrow(directory.readUInt32LE(at + 24)),
      byteOffset: narrow(directory.readUInt32LE(at + 42)),
    })
    at = nameEnd + directory.readUInt16LE(at + 30) + directory.readUInt16LE(at + 32)
  }
  return entries
}

/** An entry's content, in a stream that stops at the size that the zip states and ends by checking the sum. */
export async function* readZipEntry(file: string, entry: ZipEntry): AsyncGenerator<Buffer> {
  if (entry.flags & ENCRYPTED) fail(ZIP, 'the zip has a password. Unzip it first')
  if (entry.method !== STORED && entry.method !== DEFLATED)
    fail(ZIP, `the zip uses compression method ${entry.method}. Unzip it first`)
  const damaged = (): never => fail(ZIP, `${show(entry.name)} is damaged in the zip`)
  let byteCount = 0
  let checksum = 0
  try {
    for await (const bytes of await expand(file, entry)) {
      if ((byteCount += bytes.length) > Math.min(entry.expandedBytes, LIMITS.expandedBytes)) damaged()
      checksum = crc32(bytes, checksum)
      yield bytes
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code?.startsWith('Z_')) damaged()
    throw error
  }
  if (checksum !== entry.checksum) damaged()
}

async function expand(file: string, entry: ZipEntry): Promise<AsyncIterable<Buffer> | Buffer[]> {
  if (entry.storedBytes === 0) return []
  const header = await readAt(file, entry.byteOffset, ENTRY_HEADER_BYTES)
  const start = entry.byteOffset + ENTRY_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28)
  const stored = createReadStream(file, { start, end: start + entry.storedBytes - 1 })
  // Whoever reads the last stream gets the errors of both.
  return entry.method === STORED
    ? stored
    : pipeline(stored, createInflateRaw({ chunkSize: 2 ** 18 }), () => {})
}

function narrow(field: number): number {
  return field === SEE_ZIP64 ? fail(ZIP, 'the zip is in the 64-bit format. Unzip it first') : field
}

async function readAt(file: string, byteOffset: number, byteCount: number): Promise<Buffer> {
  const handle = await open(file)
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(byteCount), 0, byteCount, byteOffset)
    return bytesRead === byteCount ? buffer : fail(ZIP, 'the zip is damaged: it points past its own end')
  } finally {
    await handle.close()
  }
}
