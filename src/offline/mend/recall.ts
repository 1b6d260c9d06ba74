/** Recall and undo on a stored log, decided by the same module as in the plugin. */
import { randomUUID } from 'node:crypto'
import { encodeBatch } from '../../log/codec/encode.ts'
import { type SessionEvent, stamp } from '../../log/events.ts'
import { textOf } from '../../log/messages.ts'
import { LogError } from '../../log/problem.ts'
import { type LogSource, readLog } from '../../log/codec/read.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Storage } from '../../log/store/storage.ts'
import { type ExpectedFile, appendToFile, readBytes, replaceFile } from '../../log/store/write.ts'
import { History } from '../../recall/tree/history.ts'
import { planRecall } from '../../recall/plan/plan.ts'
import { type Preview, previewRecall } from '../../recall/plan/preview.ts'
import { queuedPrompts } from '../../recall/plan/queue.ts'
import { type Outcome, type Request, refuse } from '../../recall/plan/request.ts'
import { type CheckedLog, loadLog } from '../../surface-fold/load.ts'
import { type HomeOptions, type LocatedLog, bindingName, locateLog, openLog } from '../home/locate.ts'
import type { Reading } from '../read/reading.ts'
import { count } from '../words.ts'
import { type WriteOptions, forgetProjections, withWriteAccess } from '../home/write-access.ts'

/** `last` is the newest visible human message. An undo's `boundary` may also be the seq at which an attempt begins. */
export type StoredRequest = Request | { readonly last: true }

export interface RecallOptions extends HomeOptions, WriteOptions {
  /** Without it, nothing is changed. */
  readonly write?: boolean
  /** Drop the human messages that wait in the session's queue. Without it, they make a refusal. */
  readonly discardQueued?: boolean
}

export interface StoredRecall extends Reading {
  /** The target's seq. */
  readonly boundary: number
  /** The tombstone's seq. */
  readonly seq: number
  /** False for a dry run. */
  readonly saved: boolean
  readonly preview: Preview
  /** The texts of the queued messages that go too. */
  readonly discarded: readonly string[]
  /** Where the log is kept as it was, if a torn tail had to be cut off. */
  readonly backup?: string
}

/**
 * A refusal of the request is a value. Throws a `LogError` for a log that DSH would not open whole, and a
 * `WriteError` if the log may not or could not be written.
 */
export async function recallInLog(
  name: string | LocatedLog,
  request: StoredRequest,
  options: RecallOptions = {},
): Promise<Outcome<StoredRecall>> {
  const log = await locateLog(name, options)
  const run = async (source: LogSource, expected?: ExpectedFile): Promise<Outcome<StoredRecall>> => {
    const stored = await loadWhole(source, log)
    const decided = decideOn(stored.history, request, options)
    if (!decided.ok) return decided
    const { events, ...result } = decided.value
    // DSH's cache holds the title, which may be made of recalled words.
    if (expected && log.session) await forgetProjections(log.session.folder, options)
    const written = expected && (await append(expected, stored, events, options.storage))
    return {
      ok: true,
      value: {
        log,
        ok: true,
        problems: stored.loaded.problems.filter(({ stage }) => stage !== 'upgrade'),
        ...result,
        saved: !!expected,
        ...written,
      },
    }
  }
  return options.write
    ? withWriteAccess(log, options, (expected) => run(expected.path, expected))
    : run(await openLog(log))
}

interface Stored {
  readonly loaded: CheckedLog
  readonly history: History
}

async function loadWhole(source: LogSource, log: LocatedLog): Promise<Stored> {
  let history!: History
  const loaded = await loadLog(source, {
    version: bindingName(log)?.version,
    upgrade: true,
    observe: (_, fold) => (history = new History(fold)).observe,
  })
  // DSH takes a frame with a damaged length for a torn tail, and would cut off the whole frames behind it.
  const problem = loaded.problems.find(
    ({ severity, rule }) => severity === 'error' || rule === Rule.soundFrames,
  )
  if (problem) throw LogError.from(problem)
  return { loaded, history }
}

type Decided = Pick<StoredRecall, 'boundary' | 'seq' | 'preview' | 'discarded'> & { events: SessionEvent[] }

function decideOn(
  history: History,
  asked: StoredRequest,
  { discardQueued }: RecallOptions,
): Outcome<Decided> {
  if (history.header.origin === 'subagent')
    return refuse({
      code: 'subagent-owned',
      message: "This is a subagent's session. Recall in its parent instead.",
    })
  const request = requestFor(asked, history)
  if (!request)
    return refuse({ code: 'message-not-found', message: 'The conversation has no message to recall.' })

  const time = Date.now()
  const plan = planRecall(history, request, { id: randomUUID(), time, turn: 'new' })
  if (!plan.ok) return plan
  const preview = previewRecall(history, request)
  if (!preview.ok) return preview
  const queued = queuedPrompts(history)
  if (queued.length > 0 && !discardQueued) {
    const message = `The session has ${count(queued.length, 'queued message')}, which would run after the recall.`
    return refuse({ code: 'agent-busy', message, details: { reason: 'queued' } })
  }

  const { boundary, seq, events } = plan.value
  const discards = stamp(
    queued.map(({ discard }) => discard),
    history.eventCount + events.length,
    time,
  )
  const discarded = queued.map(({ message }) => textOf(message.content))
  return {
    ok: true,
    value: { boundary, seq, preview: preview.value, discarded, events: [...events, ...discards] },
  }
}

function requestFor(asked: StoredRequest, { visibility }: History): Request | undefined {
  if ('last' in asked) return visibility.lastPrompt && { boundary: visibility.lastPrompt.seq }
  if (!asked.undo || asked.boundary === undefined) return asked
  const attempt = visibility.attemptsAt(asked.boundary).find(({ seq }) => seq === asked.boundary)
  return attempt ? { switch: true, messageId: attempt.id, expectLast: asked.expectLast } : asked
}

async function append(
  expected: ExpectedFile,
  { loaded }: Stored,
  events: readonly SessionEvent[],
  storage?: Storage,
): Promise<{ backup?: string }> {
  const { header, encoding, tornTail } = loaded
  const batch = encodeBatch(header, events, encoding)
  if (!tornTail) return appendToFile(expected, batch, storage).then(() => ({}))

  // DSH cuts the tail off and writes its whole rows again. A crash between the two would lose them, so we swap.
  const recovered: SessionEvent[] = []
  await readLog(expected.path, () => (event) => event.seq >= tornTail.seq && recovered.push(event), {
    unpack: true,
  })
  const content = async function* (): AsyncGenerator<Uint8Array> {
    yield* readBytes(expected.path, tornTail.byteOffset)
    if (recovered.length > 0) yield encodeBatch(header, recovered, encoding)
    yield batch
  }
  return { backup: await replaceFile(expected, content(), storage) }
}
