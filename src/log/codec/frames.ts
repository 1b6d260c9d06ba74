/** Finds where zstd frames end, from their headers alone (RFC 8878, section 3.1.1). */

export const FRAME_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd])
const MAGIC_NUMBER = FRAME_MAGIC.readUInt32LE()

/** Any of sixteen numbers, then the size of what follows. */
const SKIPPABLE_MAGIC = 0x184d2a5
export const SKIPPABLE_HEADER_BYTES = 8

const BLOCK_HEADER_BYTES = 3
export const CHECKSUM_BYTES = 4
const REPEAT_BLOCK = 1
const RESERVED_BLOCK = 3

export type FrameScan =
  | { readonly state: 'whole'; readonly end: number }
  /** It holds no content. Its end may lie past the bytes. */
  | { readonly state: 'skippable'; readonly end: number }
  /** The bytes run out inside the frame. */
  | { readonly state: 'torn' }
  | { readonly state: 'corrupt'; readonly reason: string }

const TORN: FrameScan = { state: 'torn' }

export function scanFrame(bytes: Buffer, start: number): FrameScan {
  let offset = start + FRAME_MAGIC.length
  if (offset > bytes.length) return TORN
  const magic = bytes.readUInt32LE(start)
  if (magic >>> 4 === SKIPPABLE_MAGIC) {
    const content = start + SKIPPABLE_HEADER_BYTES
    return content > bytes.length ? TORN : { state: 'skippable', end: content + bytes.readUInt32LE(offset) }
  }
  if (magic !== MAGIC_NUMBER) return { state: 'corrupt', reason: 'no zstd frame starts here' }

  const descriptor = bytes[offset++]
  if (descriptor === undefined) return TORN
  if (descriptor & 0x18) return { state: 'corrupt', reason: 'a zstd frame header has a reserved bit set' }
  offset += restOfHeaderBytes(descriptor)

  for (let isLast = false; !isLast;) {
    if (offset + BLOCK_HEADER_BYTES > bytes.length) return TORN
    const block = bytes.readUIntLE(offset, BLOCK_HEADER_BYTES)
    const type = (block >> 1) & 3
    if (type === RESERVED_BLOCK) return { state: 'corrupt', reason: 'a zstd block has the reserved type' }
    isLast = (block & 1) === 1
    offset += BLOCK_HEADER_BYTES + (type === REPEAT_BLOCK ? 1 : block >> 3)
  }
  if (descriptor & 0x04) offset += CHECKSUM_BYTES
  return offset > bytes.length ? TORN : { state: 'whole', end: offset }
}

function restOfHeaderBytes(descriptor: number): number {
  const isSingleSegment = (descriptor & 0x20) !== 0
  const windowBytes = isSingleSegment ? 0 : 1
  const dictionaryIdBytes = (1 << (descriptor & 3)) >> 1
  const sizeFlag = descriptor >> 6
  const contentSizeBytes = sizeFlag === 0 ? Number(isSingleSegment) : 1 << sizeFlag
  return windowBytes + dictionaryIdBytes + contentSizeBytes
}
