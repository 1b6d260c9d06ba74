/** Seeded logs, framed as DSH frames them. */
import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { type SessionEvent, encodeHeader, encodeRows, formatOf } from '../src/log/index.ts'
import { logName, sessionPath } from '../src/log/store/names.ts'
import { compressFrame } from '../src/log/codec/zstd.ts'
import { type Story, story } from '../src/testing/index.ts'
import { seededRandom } from '../test/support/random.ts'

export interface LogSpec {
  readonly id: string
  readonly version: 0 | 4
  readonly events: number
  /** The model's replies were recorded as a stream of deltas. */
  readonly streamed?: boolean
  /** The log is never compacted, so every message stays on the surface. No real session gets that long. */
  readonly uncompacted?: boolean
  /** In place of `events`: this many tool results, each then rewritten, on one long surface. */
  readonly rewrites?: number
  readonly cwd?: string
}

export interface StoredLog extends LogSpec {
  readonly home: string
  readonly file: string
  readonly frames: number
  readonly plainBytes: number
  readonly storedBytes: number
}

const TURNS_PER_COMPACTION = 80
/** DSH flushes before each model request and tool call and after each turn, and on a timer while a reply streams. */
const FLUSHED_AFTER = new Set(['step/start', 'assistant/message', 'tool/call', 'step/end', 'turn/end'])
const DELTAS_PER_FLUSH = 24

const WORDS =
  `the a of to in file test const return function import value error line session model 日志 消息 撤回
  "quoted" {braces} path/to/module.ts => 0x1f 404 await async type null config build passed failed \\n`.split(
    /\s+/,
  )

export function writeLog(home: string, spec: LogSpec): StoredLog {
  const { header, events, batches } = plainLog(spec)
  const folder = join(home, 'sessions', sessionPath(header))
  const file = join(folder, logName({ version: header.version, encoding: 'zstd' }))
  mkdirSync(folder, { recursive: true })

  const descriptor = openSync(file, 'w')
  const log = { ...spec, home, file, events, frames: batches.length, plainBytes: 0, storedBytes: 0 }
  for (const batch of batches) {
    log.plainBytes += Buffer.byteLength(batch)
    log.storedBytes += writeSync(descriptor, compressFrame(batch))
  }
  closeSync(descriptor)
  return log
}

/** The events are let go before compressing starts, which would otherwise spend most of its time collecting garbage. */
function plainLog(spec: LogSpec) {
  const { header, events } = tell(spec)
  const batches = Array.from(batchesOf(events), (batch) => encodeRows(batch, formatOf(header)).join(''))
  return { header, events: events.length, batches: [encodeHeader(header), ...batches] }
}

function tell({ id, cwd, version, events, streamed, uncompacted, rewrites }: LogSpec): Story {
  const session = story(version, { id, cwd, deltaLength: streamed ? 4 : 0 })
  const random = seededRandom(id)
  const text = (words: number) =>
    Array.from({ length: 1 + random(2 * words) }, () => WORDS[random(WORDS.length)]).join(' ')
  if (rewrites) {
    for (let count = 0; count < rewrites; count += 10) session.turn(text(5), { tools: [Array(10).fill({})] })
    return session.turn('prune', { prune: true })
  }
  for (let turn = 1; session.events.length < events; turn++) {
    const tool = () => ({ input: { command: text(12) }, output: text(streamed ? 120 : 380) })
    session.turn(text(25), { tools: Array.from({ length: random(5) }, tool), reply: text(150) })
    const isNearEnd = session.events.length > events - 1000
    if (turn % TURNS_PER_COMPACTION === 0 && !uncompacted && !isNearEnd)
      session.compact({ keep: 60, summary: text(400) })
  }
  return session
}

function* batchesOf(events: readonly SessionEvent[]): Generator<SessionEvent[]> {
  let batch: SessionEvent[] = []
  for (const event of events) {
    if (batch.push(event) < DELTAS_PER_FLUSH && !FLUSHED_AFTER.has(event.type)) continue
    yield batch
    batch = []
  }
  if (batch.length > 0) yield batch
}
