/** Our whole use of `node:zlib`, whose handling of several frames and of torn ones varies by Node minor. */
import { promisify } from 'node:util'
import {
  constants,
  createZstdDecompress,
  zstdCompressSync,
  zstdDecompress,
  zstdDecompressSync,
} from 'node:zlib'

/** What zlib returns with `info: true`. */
interface Part {
  readonly buffer: Buffer
  readonly engine: { readonly bytesWritten: number }
}

const decompress = promisify(zstdDecompress)

const CHUNK_BYTES = 2 ** 20
const SPARE_ROOM = 1.25
/** Handing a shorter run to another thread takes longer than decompressing it. */
const BYTES_WORTH_A_THREAD = 2 ** 16
/** Output past this is streamed, so that a frame of any size is read in bounded memory. */
export const MOST_BYTES_AT_ONCE = 32 * CHUNK_BYTES

/**
 * How many times the last run grew when decompressed, as a guess for the next. Allocating too much is not free: unused
 * room still triggers full garbage collections.
 */
let expansion = 8

/** One frame as DSH writes it: with a checksum. */
export function compressFrame(plain: Buffer | string): Buffer {
  return zstdCompressSync(plain, { params: { [constants.ZSTD_c_checksumFlag]: 1 } })
}

/**
 * The content of a run of whole frames; undefined if one of them is damaged or the run is too large. On a long run the
 * work starts at once on another thread, and goes on while the caller parses the run before.
 */
export async function decompressRun(run: Buffer): Promise<Buffer | undefined> {
  const options = { info: true, maxOutputLength: MOST_BYTES_AT_ONCE }
  try {
    // With room for all the output, the other thread never has to wait for this one.
    const room = Math.ceil(run.length * expansion * SPARE_ROOM)
    const chunkSize = Math.min(room + constants.Z_DEFAULT_CHUNK, MOST_BYTES_AT_ONCE)
    const start = run.length < BYTES_WORTH_A_THREAD ? zstdDecompressSync : decompress
    let part = (await start(run, { ...options, chunkSize })) as unknown as Part
    const parts = [part.buffer]
    // Older Node versions stop after one frame, silently, so go on from where each call stopped.
    for (let offset = 0; (offset += part.engine.bytesWritten) < run.length;) {
      options.maxOutputLength -= part.buffer.length
      part = zstdDecompressSync(run.subarray(offset), options) as unknown as Part
      parts.push(part.buffer)
    }
    const content = parts.length === 1 ? part.buffer : Buffer.concat(parts)
    expansion = content.length / (run.length || 1)
    return content
  } catch {
    return undefined
  }
}

/**
 * Frees the memory of a buffer from `decompressRun` at once, and leaves the buffer empty. Waiting for the garbage
 * collector would cost memory and full collections.
 */
export function release({ buffer }: Buffer): void {
  // A small buffer shares its memory with others.
  if (buffer.byteLength > Buffer.poolSize) (buffer as ArrayBuffer).transfer(0)
}

/** The content of one frame, or of what is there of a torn one. Rejects if it is damaged. */
export function streamFrame(frame: Buffer): AsyncIterable<Buffer> {
  return createZstdDecompress({ chunkSize: CHUNK_BYTES, finishFlush: constants.ZSTD_e_flush }).end(frame)
}
