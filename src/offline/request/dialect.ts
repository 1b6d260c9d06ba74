/** The bodies that we write are those of DSH's own DeepSeek provider. This says when a request was written otherwise. */
import type { Message } from '../../log/events.ts'
import { NEWEST_VERSION } from '../../log/formats.ts'
import { show } from '../../log/problem.ts'
import type { EventData } from '../../log/typed.ts'

export type RequestFormat = 'anthropic' | 'openai'

const DEEPSEEK_PROVIDERS = new Set(['deepseek-official', 'deepseek-account'])

export interface LoggedRequest {
  /** Of the log's format. */
  readonly version: number
  readonly provider: string
  readonly messages: readonly Message[]
  /** The model's answer, if the log has one. */
  readonly reply: EventData['assistant/message'] | undefined
}

export function dialectCaveats(request: LoggedRequest, format: RequestFormat): string[] {
  const notExact = (why: string): string[] => [`this is not byte for byte what DSH sent: ${why}`]
  if (!DEEPSEEK_PROVIDERS.has(request.provider))
    return notExact(`the provider was ${show(request.provider)}, and this body is in DeepSeek's dialect`)
  const used = formatUsed(request)
  if (used !== format) return notExact(`it used the format ${used}`)
  if (request.messages.some(({ role, source }) => role === 'system' && source.sections !== undefined))
    return notExact(
      'it was a DSH later than 0.2.1, which joins the sections of its system prompt in its own way',
    )
  return []
}

/** A log of v4 may have been upgraded. DSH 0.2 stores a `replayState` with each whole reply, and DSH 0.1 stored none. */
function formatUsed({ version, reply }: LoggedRequest): RequestFormat {
  const isFromOldDsh = reply?.usage && !reply.interrupted && reply.message.source.replayState === undefined
  return version < NEWEST_VERSION || isFromOldDsh ? 'openai' : 'anthropic'
}
