import { crc32, deflateSync } from 'node:zlib'

/** A PNG of one pixel, in base64. DSH stores an image by its content, so each test image needs its own grey. */
export function png(grey: number) {
  const signature = Buffer.from('89504e470d0a1a0a', 'hex')
  const oneGreyPixel = Buffer.from('00000001000000010800000000', 'hex')
  const pixels = deflateSync(Buffer.from([0, grey]))
  const chunks = [chunk('IHDR', oneGreyPixel), chunk('IDAT', pixels), chunk('IEND', Buffer.alloc(0))]
  return Buffer.concat([signature, ...chunks]).toString('base64')
}

export const image = (name: string, grey: number) => ({
  type: 'image',
  mediaType: 'image/png',
  data: png(grey),
  name,
})

function chunk(type: string, data: Buffer) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
  bytes.writeUInt32BE(data.length)
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4)
  return bytes
}
