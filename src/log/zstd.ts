/** Our whole use of `node:zlib`, whose handling of several frames and of torn ones varies by Node minor. */
import { constants, createZstdDecompress, zstdCompressSync, zstdDecompressSync } from 'node:zlib'

const CHUNK_BYTES = 2 ** 20
/** Output past this is streamed, so that a frame of any size is read in bounded memory. */
export const MOST_BYTES_AT_ONCE = 32 * CHUNK_BYTES

/** One frame as DSH writes it: with a checksum. */
export function compressFrame(plain: Buffer | string): Buffer {
  return zstdCompressSync(plain, { params: { [constants.ZSTD_c_checksumFlag]: 1 } })
}

/** The content of a run of whole frames; undefined if one of them is damaged or the run is too large. */
export function decompressRun(run: Buffer): Buffer | undefined {
  const parts: Buffer[] = []
  let room = MOST_BYTES_AT_ONCE
  try {
    // Older Node versions stop after the first frame, silently, so go on from where each call stopped.
    for (let offset = 0; offset < run.length;) {
      const { buffer, engine } = zstdDecompressSync(run.subarray(offset), {
        info: true,
        maxOutputLength: room,
      }) as unknown as { buffer: Buffer; engine: { bytesWritten: number } }
      parts.push(buffer)
      room -= buffer.length
      offset += engine.bytesWritten
    }
  } catch {
    return undefined
  }
  return parts.length === 1 ? parts[0] : Buffer.concat(parts)
}

/** The content of one frame, or of what is there of a torn one. Rejects if it is damaged. */
export function streamFrame(frame: Buffer): AsyncIterable<Buffer> {
  return createZstdDecompress({ chunkSize: CHUNK_BYTES, finishFlush: constants.ZSTD_e_flush }).end(frame)
}
