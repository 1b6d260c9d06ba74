import type { Message } from '../../log/events.ts'
import type { JsonObject } from '../../log/json.ts'
import { toolCallsOf } from '../../log/messages.ts'
import { deriveMessages } from '../../surface-fold/surface.ts'
import { homeOfImages } from '../home/images.ts'
import type { LocatedLog } from '../home/locate.ts'
import type { Reading } from '../read/reading.ts'
import type { ReplayOptions } from '../read/replay.ts'
import { salvageLog } from '../mend/salvage.ts'
import { anthropicBody } from './anthropic.ts'
import { Attachments } from './attachments.ts'
import { type LoggedRequest, type RequestFormat, dialectCaveats } from './dialect.ts'
import { openaiBody } from './openai.ts'
import { RequestHeaders } from './headers.ts'

const WRITERS = { anthropic: anthropicBody, openai: openaiBody }

export type { RequestFormat }

export interface RequestOptions extends ReplayOptions {
  readonly format: RequestFormat
}

export interface ModelRequest extends Reading {
  /** In the whole log, whatever `at` is. */
  readonly events: number
  /** Undefined if the session never called a model, so that its log names none. */
  readonly body: JsonObject | undefined
  /** Where the body differs from what DSH sent, or why a provider would refuse it. */
  readonly caveats: readonly string[]
}

/** The body of the request that DSH makes of the history just after event `at`, by default the last. */
export async function replayRequest(
  name: string | LocatedLog,
  options: RequestOptions,
): Promise<ModelRequest> {
  const { at = Infinity, format } = options
  const headers = new RequestHeaders()
  let isPast = false
  let reply: LoggedRequest['reply']
  const { header, nodes, eventCount, reading } = await salvageLog(name, options, (event) => {
    if (event.type === 'assistant/message' && event.seq > at && !isPast) reply = event.data
    // A step's header is logged after its prompt, and holds for it all the same.
    isPast ||= event.seq > at && headers.header !== undefined && /^(?:assistant|step|turn)\//.test(event.type)
    if (event.seq <= at || (!isPast && event.type !== 'developer/message')) headers.accept(event)
  })
  const messages = deriveMessages({ nodes })
  const attachments = new Attachments(homeOfImages(reading.log, options))
  const body = headers.header && WRITERS[format](messages, headers.header, headers, attachments)
  const provider = headers.header?.config.provider
  const ofDialect =
    provider === undefined
      ? []
      : dialectCaveats({ version: header.version, provider, messages, reply }, format)
  return {
    ...reading,
    events: eventCount,
    body: body && Object.fromEntries(Object.entries(body).filter(([, value]) => value !== undefined)),
    caveats: [...ofDialect, ...attachments.caveats, ...unansweredIn(messages)],
  }
}

function unansweredIn(messages: readonly Message[]): string[] {
  const open = new Set<string | undefined>()
  for (const message of messages) {
    for (const { id } of toolCallsOf(message)) open.add(id)
    if (message.source.kind === 'tool') open.delete(message.source.callId)
  }
  return [...open].map(
    (id) => `the tool call ${id} has no result at this point, so a provider refuses the request`,
  )
}
