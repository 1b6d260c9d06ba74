/** What turns did outside the conversation, read from their tool calls. */
import type { SessionEvent } from '../log/events.ts'
import { type JsonObject, isText, members } from '../log/json.ts'
import { messageOf, toolResultOf } from '../log/messages.ts'

const READING_TOOLS = new Set<unknown>(['read', 'read_image'])
const WRITING_TOOLS = new Set<unknown>(['write', 'edit', 'str_replace_editor'])
/** Each with the parameter that holds its command. */
const SHELL_TOOLS = new Map<unknown, string>([
  ['bash', 'command'],
  ['pwsh', 'command'],
  ['terminal_send', 'text'],
])
/** Tools that do work of which this log shows little or nothing. */
const DELEGATING_TOOL = /^(?:subagent|send_message$|workflow$|ralph$|run_code$)/
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm
const SUB_CALL_TYPES = new Set(['tool/code-dispatch', 'tool/ptc-dispatch'])
/** The errors of a call that was cut short: by Stop, a time limit or a crash. Any other means that it did nothing. */
const CUT_SHORT = new Set<unknown>(['ABORTED', 'TOOL_TIMEOUT', 'TOOL_OUTCOME_UNKNOWN'])

interface Call {
  readonly name: unknown
  readonly input: JsonObject
  /** False if DSH refused it, or still waits for the user's approval. */
  ran: boolean
  /** The event that says most about it: its result, once it has one. */
  latest: SessionEvent
}

export interface FileUse {
  /** From the session's own folder, or absolute. */
  readonly path: string
  readonly wrote: boolean
  /** Epoch milliseconds. */
  readonly time: number
}

/** `folder` is the one that the session began in. */
export function sideEffectsOf(
  events: readonly SessionEvent[],
  folder?: string,
): { files: string[]; commands: string[] } {
  const written = fileUsesOf(events, folder).filter(({ wrote }) => wrote)
  const commands = callsIn(events).map(({ name, input, ran }) => {
    const key = SHELL_TOOLS.get(name)
    return ran && key && input[key]
  })
  return { files: distinctTexts(written.map(({ path }) => path)), commands: distinctTexts(commands) }
}

export function mayChangeFiles(events: readonly SessionEvent[]): boolean {
  const isOpaque = ({ name }: Call): boolean => SHELL_TOOLS.has(name) || DELEGATING_TOOL.test(String(name))
  return callsIn(events).some(
    (call) => (call.ran && isOpaque(call)) || (writes(call) && pathsOf(call).length > 0),
  )
}

/** Each read and write by a file tool, in the order of the calls. */
export function fileUsesOf(events: readonly SessionEvent[], folder?: string): FileUse[] {
  return callsIn(events).flatMap((call) =>
    pathsOf(call).map((path) => ({
      path: seenFrom(folder, path),
      wrote: writes(call),
      time: call.latest.time,
    })),
  )
}

/** A path inside `folder` without that folder. Any other stays as it is. */
export function seenFrom(folder: string | undefined, path: string): string {
  const isInside = folder !== undefined && path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length))
  return isInside ? path.slice(folder.length + 1) : path
}

function writes({ name, input }: Call): boolean {
  return !READING_TOOLS.has(name) && input.command !== 'view'
}

function pathsOf({ name, input, ran, latest }: Call): string[] {
  // A patch that fails halfway is not rolled back.
  if (name === 'apply_patch' && isText(input.input)) {
    return [...input.input.matchAll(PATCHED_FILE)].map(([, path]) => path).filter(isText)
  }
  if (!ran || !(READING_TOOLS.has(name) || WRITING_TOOLS.has(name))) return []
  // Where the working directory can change, the result names the file by its whole path.
  return [members(members(latest.data).meta).path ?? input.file_path ?? input.path].filter(isText)
}

function callsIn(events: readonly SessionEvent[]): Call[] {
  const calls: Call[] = []
  /** By the id of the call, and by that of its approval. */
  const byId = new Map<unknown, Call>()
  for (const event of events) {
    const data = members(event.data)
    const hasRun = (isError: unknown): boolean => isError !== true || CUT_SHORT.has(members(data.error).code)
    if (event.type === 'tool/call' || SUB_CALL_TYPES.has(event.type)) {
      const call = {
        name: data.name,
        input: parseInput(data.arguments),
        ran: hasRun(data.isError),
        latest: event,
      }
      calls.push(call)
      byId.set(data.callId ?? data.subCallId, call)
    } else if (event.type === 'approval/asked' || event.type === 'approval/decided') {
      const call = byId.get(data.callId ?? data.id)
      if (call) byId.set(data.id, Object.assign(call, { ran: data.outcome === 'allowed-once' }))
    } else if (event.type === 'tool/result' && event.surfaceOp === 'append') {
      const message = messageOf(event)
      const result = message && toolResultOf(message)
      const call = result && byId.get(result.callId)
      if (call) Object.assign(call, { ran: call.ran && hasRun(result.isError), latest: event })
    }
  }
  return calls
}

/** A model's arguments are a string of JSON, which need not be valid. A sub-call's are already parsed. */
export function parseInput(input: unknown): JsonObject {
  try {
    return members(typeof input === 'string' ? JSON.parse(input) : input)
  } catch {
    return {}
  }
}

function distinctTexts(values: readonly unknown[]): string[] {
  return [...new Set(values.filter(isText))]
}
