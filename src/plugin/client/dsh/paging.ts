/**
 * DSH pages through every event of a log, and each switch of attempts adds hidden copies. So DSH 0.2's stream of a
 * session's events is given its pages by our host half, with gaps where the events are hidden.
 */
import * as v from 'valibot'
import type { SessionEvent } from '../../../log/events.ts'
import type { Page } from '../../../conversation/page.ts'
import { ROUTES } from '../../protocol.ts'
import { post } from '../state/api.ts'
import { lastSeqOf, withGaps } from './gaps.ts'
import { awaitSeam, isBroken, present, seamFailed, trySeam } from './seams.ts'
import type { Context } from './types.ts'

interface EventRecord {
  readonly event: SessionEvent
}

interface Records {
  readonly records: readonly EventRecord[]
  readonly hasMore: boolean
}

interface Request {
  readonly maxMessages?: number
  readonly turnWindow?: { readonly minMessages: number }
  readonly beforeSeq?: number
  readonly throughSeq?: number
}

type Frame = ({ readonly type: 'snapshot'; readonly cursor: number } & Records) | { readonly type: 'event' }

/** DSH's client for its own host. */
interface SessionRemote {
  /** Gives the last page, and then each new event. */
  follow: (request: Request, signal: AbortSignal) => AsyncIterable<Frame>
  page: (request: Request, signal: AbortSignal) => Promise<{ ok: true; value: Records } | { ok: false }>
}

interface Stream {
  remote: { readonly session: SessionRemote }
  /** `last` gives the last seq that a record stands for. */
  options: { last: (record: EventRecord) => number }
  readonly address: { readonly sessionId: string }
  readonly signal: AbortSignal
  open: (this: Stream, request: Request) => Promise<unknown>
  /** Fetches the window anew. */
  restart: () => void
}

const MODULE = '@deepseek-ai/dsh-api-session-controller/client'
const EXPORTS = v.object({ SessionEventStream: v.function() })
const METHODS = v.array(v.function())
/** A subagent's session has nothing hidden, and an older DSH asks for no turns. Both are left to DSH. */
const OURS_TO_PAGE = v.object({
  address: v.object({ kind: v.literal('session'), sessionId: v.string() }),
  turnWindow: v.object({ minMessages: v.number() }),
})

export class Paging {
  readonly #streamsWithGaps = new Set<Stream>()
  #isStopped = false

  /** Takes over each stream that opens from now on, for as long as the plugin is loaded. */
  start(ctx: Context): void {
    let restore: (() => void) | undefined
    ctx.effect(() => () => {
      restore?.()
      this.stop()
    })
    void awaitSeam('historyPages', async () => {
      const modules = present(ctx.get('modules') as { import(name: string): Promise<unknown> } | undefined)
      // DSH 0.1.0 has no such module.
      const exports = await modules.import(MODULE).catch(() => undefined)
      const prototype = v.parse(EXPORTS, present(exports)).SessionEventStream.prototype as Stream
      const open = v.parse(v.function(), prototype.open) as Stream['open']
      const takeOver = (stream: Stream): void => trySeam('historyPages', () => this.#takeOver(stream))
      if (this.#isStopped) return
      restore = () => (prototype.open = open)
      prototype.open = function (request, ...rest) {
        if (v.is(OURS_TO_PAGE, { ...request, address: this.address })) takeOver(this)
        return open.call(this, request, ...rest)
      }
    })
  }

  /** Leaves all paging to DSH, and has it fetch each window again that has gaps. */
  stop(error?: unknown): void {
    if (error !== undefined) seamFailed('historyPages', error)
    this.#isStopped = true
    for (const stream of this.#streamsWithGaps) stream.restart()
    this.#streamsWithGaps.clear()
  }

  /** Only a feed can fill a gap. */
  get #isOn(): boolean {
    return !this.#isStopped && !isBroken('views') && !isBroken('assembler')
  }

  #takeOver(stream: Stream): void {
    const { remote, options } = stream
    // DSH's services are proxies that answer `in` with no, so their members are read first.
    v.assert(METHODS, [remote.session.follow, remote.session.page, options.last, stream.restart])
    const page: SessionRemote['page'] = async (request, signal) => {
      const value = await this.#pageWithGaps(stream, request)
      return value ? { ok: true, value } : remote.session.page(request, signal)
    }
    const follow: SessionRemote['follow'] = (request, signal) =>
      this.#isOn
        ? followFromPage(remote.session, page, stream, request, signal)
        : remote.session.follow(request, signal)
    stream.options = {
      ...options,
      last: (record) => Math.max(options.last(record), lastSeqOf(record.event)),
    }
    stream.remote = overlay(remote, { session: overlay(remote.session, { follow, page }) })
    stream.signal.addEventListener('abort', () => this.#streamsWithGaps.delete(stream))
  }

  /** Undefined if DSH's own page has to do. */
  async #pageWithGaps(stream: Stream, request: Request): Promise<Records | undefined> {
    if (!this.#isOn) return undefined
    const { beforeSeq = Infinity, throughSeq = Infinity, turnWindow } = request
    const before = Math.min(beforeSeq, throughSeq + 1)
    const { sessionId } = stream.address
    const answer = await post<Page | null>(ROUTES.page, {
      sessionId,
      before,
      messages: turnWindow?.minMessages,
    })
    if (!answer.ok || !answer.value || !this.#isOn) return undefined
    if (!stream.signal.aborted) this.#streamsWithGaps.add(stream)
    const records = withGaps(answer.value, before).map((event) => ({ type: 'event', event }))
    return { records, hasMore: answer.value.from > 0 }
  }
}

/** Has DSH open with its last message alone, and puts a page before that. */
async function* followFromPage(
  remote: SessionRemote,
  page: SessionRemote['page'],
  { address }: Stream,
  { turnWindow, ...request }: Request,
  signal: AbortSignal,
): AsyncIterable<Frame> {
  for await (const frame of remote.follow({ ...request, maxMessages: 1 }, signal)) {
    if (frame.type !== 'snapshot' || !frame.hasMore) {
      yield frame
      continue
    }
    const range = { address, throughSeq: frame.cursor, beforeSeq: frame.records[0]?.event.seq }
    const older = await page({ ...range, maxMessages: request.maxMessages, turnWindow }, signal)
    // If that fails, the session still opens, and offers "Load earlier".
    yield older.ok
      ? { ...frame, records: [...older.value.records, ...frame.records], hasMore: older.value.hasMore }
      : frame
  }
}

/** `target`, but with these members. Every other user of `target` still has its own. */
function overlay<Target extends object>(target: Target, own: Partial<Target>): Target {
  return new Proxy(own, { get: (_, key) => Reflect.get(key in own ? own : target, key) }) as Target
}
