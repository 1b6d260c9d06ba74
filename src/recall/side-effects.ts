/** What turns did outside the conversation, read from their tool calls. */
import type { SessionEvent } from '../log/events.ts'
import { type JsonObject, isText, members } from '../log/json.ts'
import { messageOf, toolResultOf } from '../log/messages.ts'

const FILE_TOOLS = new Set<unknown>(['write', 'edit', 'str_replace_editor'])
/** Each with the parameter that holds its command. */
const SHELL_TOOLS = new Map<unknown, string>([
  ['bash', 'command'],
  ['pwsh', 'command'],
  ['terminal_send', 'text'],
])
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm
const SUB_CALL_TYPES = new Set(['tool/code-dispatch', 'tool/ptc-dispatch'])

interface Call {
  readonly name: unknown
  readonly input: JsonObject
  failed: boolean
}

export function sideEffectsOf(events: readonly SessionEvent[]): { files: string[]; commands: string[] } {
  const calls = callsIn(events)
  // A command that failed has still run.
  const commands = calls.map(({ name, input }) => {
    const key = SHELL_TOOLS.get(name)
    return key && input[key]
  })
  return { files: distinctTexts(calls.flatMap(filesOf)), commands: distinctTexts(commands) }
}

function filesOf({ name, input, failed }: Call): unknown[] {
  // A patch that fails halfway is not rolled back.
  if (name === 'apply_patch' && isText(input.input)) {
    return [...input.input.matchAll(PATCHED_FILE)].map(([, path]) => path)
  }
  return FILE_TOOLS.has(name) && input.command !== 'view' && !failed ? [input.file_path ?? input.path] : []
}

function callsIn(events: readonly SessionEvent[]): Call[] {
  const calls: Call[] = []
  const byId = new Map<unknown, Call>()
  for (const event of events) {
    const data = members(event.data)
    if (event.type === 'tool/call' || SUB_CALL_TYPES.has(event.type)) {
      const call = { name: data.name, input: parseInput(data.arguments), failed: data.isError === true }
      calls.push(call)
      byId.set(data.callId, call)
    }
    const message = event.type === 'tool/result' ? messageOf(event) : undefined
    const result = message && toolResultOf(message)
    const call = result && byId.get(result.callId)
    // After a crash DSH closes a call as an error, though it may well have done its work.
    if (call) call.failed = result.isError && members(data.error).code !== 'TOOL_OUTCOME_UNKNOWN'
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
