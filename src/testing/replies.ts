/** What the model and its tools say, in the shape of each format. */
import type { Block, Message } from '../log/events.ts'
import type { Format } from '../log/formats.ts'
import type { JsonObject } from '../log/json.ts'
import type { ToolResult } from '../log/messages.ts'
import type { Writer } from './writer.ts'

export const ROUTE = { provider: 'deepseek-official', model: 'deepseek-v4-flash' } as const
export const FAILURE = { message: 'the provider is overloaded', code: 'SERVER' } as const
const USAGE = { inputTokens: 100, outputTokens: 10 } as const

export interface StepId extends JsonObject {
  readonly turn: number
  readonly step: number
}

export interface Reply {
  readonly content: readonly Block[]
  /** Characters to a stream delta. With 0, no stream is recorded. */
  readonly deltaLength: number
  readonly interrupted?: boolean
  /** The reasoning has a signature, unless the reply is interrupted. */
  readonly signed?: boolean
}

export function writeReply(
  log: Writer,
  at: StepId,
  { content, deltaLength, interrupted, signed }: Reply,
): void {
  const blocks = content.map(({ type }) =>
    type === 'reasoning' ? { type, signature: `signed_${log.nextSeq}` } : { type },
  )
  const response = { kind: 'deepseek-messages', version: 1, model: ROUTE.model }
  const replay = signed && !interrupted && { replayState: { response, blocks } }
  const kind = content.some(({ type }) => type === 'tool-call') ? 'tool-calls' : 'stop'
  const ending = [
    { type: 'usage', usage: USAGE },
    { type: 'finish', reason: { kind }, ...replay },
  ]
  const chunks = deltaLength === 0 ? [] : [...chunksOf(content, deltaLength), ...(interrupted ? [] : ending)]
  const seqs = log.format.hasChunkEvents ? writeChunks(log, at, chunks) : undefined
  const data = {
    ...at,
    message: log.message('assistant', content, { kind: 'model', ...ROUTE, ...replay }),
    ...(interrupted ? { interrupted } : { usage: USAGE }),
    ...(!seqs && { stream: streamOf(log, chunks) }),
  }
  log.say('assistant/message', data, seqs)
}

/** A model call that left no message. */
export function writeFailedAttempt(log: Writer, at: StepId): void {
  const chunks = [{ type: 'finish', reason: { kind: 'error', failure: FAILURE } }]
  if (log.format.hasChunkEvents) writeChunks(log, at, chunks)
  else log.write('assistant/attempt', { ...at, stream: streamOf(log, chunks) })
}

export function resultMessage(format: Format, id: string, { callId, content, isError }: ToolResult): Message {
  const result = { toolCallId: callId, content, isError }
  const source = { kind: 'tool', callId }
  return format.wrapsToolResults
    ? { id, role: 'user', source, content: [{ type: 'tool-result', ...result }] }
    : { id, role: 'tool', source, ...result }
}

function chunksOf(content: readonly Block[], deltaLength: number): JsonObject[] {
  return content.flatMap((block, index) => {
    const { type, id, name } = block
    const deltas = slices(String(block.text ?? block.arguments), deltaLength).map((text) =>
      type === 'tool-call'
        ? { type: 'tool-call-delta', index, id, name, argumentsDelta: text }
        : { type: `${type}-delta`, index, text },
    )
    return [{ type: 'block-start', index, blockType: type }, ...deltas, { type: 'block-end', index, block }]
  })
}

function slices(text: string, length: number): string[] {
  return Array.from({ length: Math.ceil(text.length / length) }, (_, index) =>
    text.slice(index * length, (index + 1) * length),
  )
}

function writeChunks(log: Writer, at: StepId, chunks: readonly JsonObject[]): number[] {
  return chunks.map((chunk) => log.write('assistant/chunk', { ...at, chunk }))
}

/** The stream that a reply holds from v2 on, with the deltas of each block packed into one record. */
function streamOf({ nextTime: time }: Writer, chunks: readonly JsonObject[]): JsonObject[] {
  const records: JsonObject[] = []
  let run: { dt: number[]; parts: unknown[] } | undefined
  for (const chunk of chunks) {
    const { type, text, argumentsDelta, ...rest } = chunk
    const part = text ?? argumentsDelta
    if (part === undefined) {
      records.push({ type: 'chunk', time, chunk })
      run = undefined
    } else if (run) {
      run.dt.push(0)
      run.parts.push(part)
    } else {
      run = { dt: [], parts: [part] }
      const parts = { [text === undefined ? 'args' : 'texts']: run.parts }
      records.push({
        type: String(type).replace('delta', 'chunks'),
        time0: time,
        ...rest,
        dt: run.dt,
        ...parts,
      })
    }
  }
  return records
}
