/** Seeded logs, framed as DSH frames them. */
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { type SessionEvent, type SessionHeader, formatOf, isHumanMessage } from '../src/log/index.ts'
import { encodeHeader } from '../src/log/codec/header.ts'
import { encodeRows } from '../src/log/codec/rows.ts'
import { readHeader } from '../src/log/codec/read.ts'
import { replacedRange } from '../src/log/formats.ts'
import { logName, sessionPath } from '../src/log/store/names.ts'
import { scanFrame } from '../src/log/codec/frames.ts'
import { compressFrame } from '../src/log/codec/zstd.ts'
import { type Story, story } from '../src/testing/index.ts'
import { seededRandom } from '../test/support/random.ts'

export interface LogSpec {
  readonly version: 0 | 4
  readonly shape: keyof typeof SHAPES
  /** How many events, or of whatever else the shape is named for. */
  readonly count: number
}

export interface StoredLog extends LogSpec {
  readonly id: string
  readonly home: string
  readonly file: string
  readonly events: number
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

/** It is also the seed. */
export const idOf = ({ version, shape, count }: LogSpec) =>
  `v${version}-${shape.replaceAll(' ', '-')}-${count}`

export function writeLog(home: string, spec: LogSpec): StoredLog {
  return { ...spec, ...store(home, plainLog(tell(spec))) }
}

export function writeStory(home: string, session: Pick<Story, 'header' | 'events'>) {
  return store(home, plainLog(session))
}

function store(home: string, { header, events, batches }: ReturnType<typeof plainLog>) {
  const file = placeOf(home, header)
  const descriptor = openSync(file, 'w')
  const log = {
    id: header.id,
    home,
    file,
    events,
    frames: batches.length,
    plainBytes: 0,
    storedBytes: 0,
  }
  for (const batch of batches) {
    log.plainBytes += Buffer.byteLength(batch)
    log.storedBytes += writeSync(descriptor, compressFrame(batch))
  }
  closeSync(descriptor)
  return log
}

/** The same events as another session. */
export async function copyLog(
  { file }: Pick<StoredLog, 'file'>,
  home: string,
  id: string,
  cwd: string,
): Promise<void> {
  const bytes = readFileSync(file)
  const header = { ...(await readHeader(bytes)), id, cwd }
  const rows = bytes.subarray(scanFrame(bytes, 0).end)
  writeFileSync(placeOf(home, header), Buffer.concat([compressFrame(encodeHeader(header)), rows]))
}

function placeOf(home: string, header: SessionHeader): string {
  const folder = join(home, 'sessions', sessionPath(header))
  mkdirSync(folder, { recursive: true })
  return join(folder, logName({ version: header.version, encoding: 'zstd' }))
}

/** The events are let go before compressing starts, which would otherwise spend most of its time collecting garbage. */
function plainLog({ header, events }: Pick<Story, 'header' | 'events'>) {
  const batches = Array.from(batchesOf(events), (batch) => encodeRows(batch, formatOf(header)).join(''))
  return { header, events: events.length, batches: [encodeHeader(header), ...batches] }
}

type Random = (below: number) => number
type Text = (meanWords: number) => string

export function textFrom(random: Random): Text {
  return (words) => Array.from({ length: 1 + random(2 * words) }, () => WORDS[random(WORDS.length)]).join(' ')
}

export function work(session: Story, eventCount: number, text: Text, random: Random, compacts: boolean) {
  for (let turn = 1; session.events.length < eventCount; turn++) {
    const tool = () => ({ input: { command: text(12) }, output: text(120) })
    session.turn(text(25), { tools: Array.from({ length: random(5) }, tool), reply: text(150) })
    const isNearEnd = session.events.length > eventCount - 1000
    if (compacts && turn % TURNS_PER_COMPACTION === 0 && !isNearEnd)
      session.compact({ keep: 60, summary: text(400) })
  }
}

const lastPrompt = (session: Story) => session.events.findLast(isHumanMessage).seq

const SHAPES = {
  /** Compacted as it grows, as DSH does by default. */
  ordinary: (session, count, text, random) => work(session, count, text, random, true),
  /** The same from a provider that does not stream, so that the events are much smaller. */
  unstreamed: (session, count, text, random) => work(session, count, text, random, true),
  /** Every message stays on the surface. No real session gets that long. */
  uncompacted: (session, count, text, random) => work(session, count, text, random, false),
  compactions(session, count, text) {
    for (let done = 0; done < count; done++) session.turn(text(10)).compact({ keep: 0, summary: text(20) })
  },
  /** Each undoes the one before it. */
  undos(session, count, text) {
    session.turn(text(10)).turn(text(10)).recall(lastPrompt(session))
    for (let done = 0; done < count; done++) session.undo(session.events.findLast(replacedRange).seq)
  },
  /** All at one point of the conversation. */
  attempts(session, count, text) {
    session.turn(text(10))
    for (let done = 0; done < count; done++) session.turn(text(10)).recall(lastPrompt(session))
  },
  'recalls past compactions'(session, count, text) {
    for (let done = 0; done < count; done++) {
      session
        .turn(text(10))
        .compact({ keep: 0, summary: text(20) })
        .turn(text(10))
        .turn(text(10))
      const target = lastPrompt(session)
      session.compact({ keep: 0, summary: text(20) }).recall(target)
    }
  },
  /** On one long surface. */
  'pruned results'(session, count, text) {
    for (let done = 0; done < count; done += 10) session.turn(text(5), { tools: [Array(10).fill({})] })
    session.turn('prune', { prune: true })
  },
} satisfies Record<string, (session: Story, count: number, text: Text, random: Random) => void>

function tell(spec: LogSpec): Story {
  const { version, shape, count } = spec
  const id = idOf(spec)
  const session = story(version, { id, deltaLength: shape === 'unstreamed' ? 0 : 4 })
  const random = seededRandom(id)
  SHAPES[shape](session, count, textFrom(random), random)
  return session.turn('The last word')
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
