import { hash } from 'node:crypto'

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

/** A story's images have no bytes. This gives its log with real ones, each with the `path` that it has in a home. */
export function withImages({ header, events }, areAllAlike = false) {
  const images = new Map()
  const text = JSON.stringify(events).replace(/sha256:\d+a\d+/g, (madeUp) => {
    // A viewer ignores what follows the end of the picture.
    const bytes = Buffer.concat([Buffer.from(PIXEL, 'base64'), Buffer.from(areAllAlike ? '' : madeUp)])
    const digest = hash('sha256', bytes)
    const id = `sha256:${digest}`
    images.set(id, { id, bytes, path: `attachments/v1/objects/${digest.slice(0, 2)}/${digest}` })
    return id
  })
  return { header, events: JSON.parse(text), images: [...images.values()] }
}
