import assert from 'node:assert/strict'
import { appendFileSync, readFileSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { encodeBatch } from '../../src/log/codec/encode.ts'
import { deriveMessages, loadLog } from '../../src/surface-fold/index.ts'
import { Story } from '../../src/testing/index.ts'
import { opened } from '../support/dsh/judge.ts'
import { loadPublished } from '../support/dsh/published.ts'
import { scratchHome } from '../support/home.ts'

export const LAYOUTS = [
  { version: 4, encoding: 'zstd' },
  { version: 4, encoding: 'plain' },
  { version: 3, encoding: 'zstd' },
  { version: 0, encoding: 'zstd' },
  { version: 0, encoding: 'plain' },
] as const

/** A log file where DSH would keep it, in a sessions folder that goes when the test ends. */
export class StoredLog {
  readonly root: string
  readonly path: string
  readonly header
  readonly encoding

  constructor(header, encoding) {
    const { home, store } = scratchHome()
    this.root = join(home, 'sessions')
    this.header = header
    this.encoding = encoding
    this.path = store({ header, events: [] }, { encoding })
  }

  /** One write, which in zstd is one frame. */
  append(events) {
    if (events.length > 0) appendFileSync(this.path, encodeBatch(this.header, events, this.encoding))
  }

  /** Opens the file through the whole load path, and throws unless it is accepted. */
  async open() {
    const events = []
    const log = await loadLog(this.path, { unpack: true, observe: () => (event) => events.push(event) })
    assert.ok(log.ok, log.problems[0]?.message)
    assert.equal(events.length, log.eventCount)
    return { ...log, events, messages: deriveMessages(log.surface) }
  }

  /** What a writer does first with a file that it has opened. */
  mend({ tornTail, events }) {
    if (!tornTail) return
    truncateSync(this.path, tornTail.byteOffset)
    this.append(events.slice(tornTail.seq))
  }

  /** DSH's own loader has to find the same in the file: that of 0.2, and on v0 that of 0.1, which mends the file as it goes. */
  async assertDshAgrees({ header, events }) {
    const resumed = new Story(header, events).restart()
    const messages = deriveMessages(resumed)
    const upgraded = await opened(readFileSync(this.path))
    // The id of a closer ends in its seq, which the upgrade moves.
    const idsOf = (list) =>
      list.flatMap(({ role, id }) => (role === 'system' ? [] : id.replace(/^(interrupted.*)-\d+$/, '$1')))
    assert.deepEqual(idsOf(upgraded.messages), idsOf(messages))
    if (header.version === 4) assert.deepEqual([upgraded.events, upgraded.messages], [events, messages])
    if (header.version !== 0) return
    const compression = this.encoding === 'zstd' ? 'zstd' : 'none'
    const theirs = await loadPublished(this.root, this.header.id, { compression })
    assert.deepEqual(theirs.events.slice(0, events.length), events)
    assert.deepEqual(idsOf(theirs.session.deriveMessages()), idsOf(messages))
  }
}
