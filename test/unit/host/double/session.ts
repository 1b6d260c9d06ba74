import { randomUUID } from 'node:crypto'

export const textMessage = (role: string, text: string, source: object) => ({
  id: randomUUID(),
  role,
  content: [{ type: 'text', text }],
  source,
})

/** DSH 0.2's `Session`. Like the real one, it checks only the surface when it appends. */
export class Session {
  readonly header
  readonly inheritedEventCount: number
  /** How many events have been handed out, to show what a request costs. */
  eventsRead = 0
  /** Set once the session is in the store. */
  publish = (_event) => {}
  readonly #log = []
  #nodes = []
  #publishing = false

  constructor(header, seed = []) {
    this.header = header
    for (const event of seed) this.#accept(event)
    this.inheritedEventCount = Math.max(
      0,
      seed.findLastIndex(({ type, data }) => type === 'session/end-seed' && data.inherited),
    )
  }

  get id() {
    return this.header.id
  }

  get seq() {
    return this.#log.length
  }

  snapshotEvents(fromSeq = 0) {
    const events = this.#log.slice(fromSeq)
    this.eventsRead += events.length
    return Object.freeze(events)
  }

  requestHeader() {
    return this.latest('request/header')?.data.header
  }

  requestContext() {
    return this.latest('request/context')?.data
  }

  append(type: string, data: object, { surfaceOp, sourceEventSeqs } = {}) {
    if (this.#publishing) throw new Error('append cannot reenter')
    const surface = { ...(surfaceOp && { surfaceOp }), ...(sourceEventSeqs && { sourceEventSeqs }) }
    const event = JSON.parse(
      JSON.stringify({ type, seq: this.seq, time: Date.now(), data, ...surface }, losslessly),
    )
    this.#accept(event)
    this.#publishing = true
    this.publish(event)
    this.#publishing = false
    return event
  }

  deriveMessages() {
    return this.#nodes.map(({ type, data }) => (type === 'user/message' ? data : data.message))
  }

  /** Not in DSH: the double's own way to look at the log. */
  latest(type: string) {
    return this.#log.findLast((event) => event.type === type)
  }

  #accept(event) {
    if (event.surfaceOp === 'append') this.#nodes.push(event)
    else if (event.surfaceOp) this.#replace(event)
    this.#log.push(event)
  }

  #replace(event) {
    const { startSeq, endSeq } = event.surfaceOp
    const [start, end] = [startSeq, endSeq].map((seq) => this.#nodes.findIndex((node) => node.seq === seq))
    if (start < 1 || end < start) throw new Error('the range is not on the surface, after its head')
    const uncited = this.#nodes.slice(start, end + 1).find(({ seq }) => !event.sourceEventSeqs.includes(seq))
    if (uncited) throw new Error(`node ${uncited.seq} is shadowed but not cited`)
    this.#nodes = this.#nodes.toSpliced(start, end - start + 1, event)
  }
}

function losslessly(key: string, value: unknown) {
  if (value === undefined || Number.isNaN(value)) throw new Error(`"${key}" would not survive JSON`)
  return value
}
