/** Reads DSH's export zip. */
import { crc32 } from 'node:zlib'
import { Entry, type ZipFile, getFileNameLowLevel, openPromise } from 'yauzl'
import { Expansion, overLimit } from '../limits.ts'
import { LogError, fail, show } from '../problem.ts'
import { Rule } from '../rules/ids.ts'

export const ZIP = Rule.soundZip

const MOST_ENTRIES = 200_000

/** Plain data, so that it can be handed to another thread. */
export interface ZipEntry {
  readonly name: string
  readonly storedBytes: number
  readonly record: object
}

export async function listZip(file: string): Promise<ZipEntry[]> {
  let zip: ZipFile | undefined
  try {
    zip = await openZip(file, false)
    if (zip.entryCount > MOST_ENTRIES) overLimit('the zip', MOST_ENTRIES, 'files')
    const entries: ZipEntry[] = []
    for await (const { fileNameRaw, extraFields, ...record } of zip.eachEntry()) {
      const name = getFileNameLowLevel(record.generalPurposeBitFlag, fileNameRaw, extraFields, false)
      entries.push({ name, storedBytes: record.compressedSize, record })
    }
    return entries
  } catch (error) {
    return refuse(
      error,
      'the zip is cut off or damaged: the list of its files cannot be read. Export it again',
    )
  } finally {
    zip?.close()
  }
}

/** An entry's content, in a stream that stops at the size that the zip states and ends by checking the sum. */
export async function* readZipEntry(file: string, entry: ZipEntry): AsyncGenerator<Buffer> {
  const record = Object.assign(new Entry(), entry.record)
  if (record.isEncrypted()) fail(Rule.soundZip, 'the zip has a password. Unzip it first')
  if (record.compressionMethod !== 0 && !record.isCompressed())
    fail(Rule.soundZip, `the zip uses compression method ${record.compressionMethod}. Unzip it first`)

  const damaged = `${show(entry.name)} is damaged in the zip`
  const expansion = new Expansion()
  let [checksum, byteCount] = [0, 0]
  let zip: ZipFile | undefined
  try {
    zip = await openZip(file, true)
    for await (const bytes of await zip.openReadStreamPromise(record)) {
      expansion.add(bytes, entry.storedBytes)
      checksum = crc32(bytes, checksum)
      byteCount += bytes.length
      yield bytes
    }
  } catch (error) {
    refuse(error, damaged)
  } finally {
    zip?.close()
  }
  if (checksum !== record.crc32 || byteCount !== record.uncompressedSize) fail(Rule.soundZip, damaged)
}

/** Nothing is extracted, so a name that yauzl would refuse as unsafe does no harm. */
function openZip(file: string, validateEntrySizes: boolean): Promise<ZipFile> {
  return openPromise(file, { autoClose: false, decodeStrings: false, validateEntrySizes })
}

/** An error of ours or of the file system says more than `reason` does. */
function refuse(error: unknown, reason: string): never {
  if (error instanceof LogError || (error as NodeJS.ErrnoException).syscall) throw error
  return fail(Rule.soundZip, reason)
}
