/** What turns did outside the conversation, read from their tool calls. */
import type { Block } from '../../log/events.ts'
import { type JsonObject, isText, members } from '../../log/json.ts'
import { toolResultOf } from '../../log/messages.ts'
import { distinctPaths } from '../../log/paths.ts'
import type { EventData, TypedEvent } from '../../log/typed.ts'

const READING_TOOLS = new Set(['read', 'read_image'])
const WRITING_TOOLS = new Set(['write', 'edit', 'str_replace_editor'])
/** Each with the parameter that holds its command. */
const SHELL_TOOLS = new Map([
  ['bash', 'command'],
  ['pwsh', 'command'],
  ['terminal_send', 'text'],
])
/** Tools that do work of which this log shows little or nothing. */
const DELEGATING_TOOL = /^(?:subagent|spawn_teammate$|send_message$|workflow$|ralph$|run_code$)/
/** DSH's other tools that change no file. Any tool that is in none of these lists, such as an MCP server's, may. */
const HARMLESS_TOOLS = new Set(
  `glob grep skill present todo_write ask_user_question exit_plan_mode working_directory web_fetch web_search
  create_goal get_goal update_goal schedule_create schedule_list schedule_update schedule_edit schedule_delete
  job_list job_output job_kill terminal_open terminal_list terminal_read terminal_signal terminal_close
  list_agents list_subagent_models wait_agent interrupt_agent team_task_get team_task_list
  list_mcp_resources list_mcp_resource_templates read_mcp_resource cordis_inspect_list cordis_inspect_query
  session_search session_trace session_event_read session_event_search session_event_trace`.split(/\s+/),
)
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm
/** The errors of a call that was broken off: by Stop, a time limit or a crash. After any other, DSH's own tools did nothing. */
const BROKEN_OFF = new Set<unknown>(['ABORTED', 'TOOL_TIMEOUT', 'TOOL_OUTCOME_UNKNOWN'])
/** The errors of a call that never reached its tool. After any other, a tool that we do not know may be half done. */
const NOT_DISPATCHED = new Set<unknown>([
  'UNKNOWN_TOOL',
  'INVALID_ARGS',
  'ABORTED_BEFORE_DISPATCH',
  'TOOL_NOT_STARTED',
])

export interface Call {
  readonly seq: number
  readonly name: string
  readonly input: JsonObject
  /** False if DSH refused it, or still waits for the user's approval. */
  ran: boolean
  /** Of its result, once it has one. */
  time: number
  /** Set once it has a result that reports no failure. */
  output?: readonly Block[]
  /** What its result holds for DSH's page: the whole `path` of its file, the lines read, or the lines changed. */
  meta?: JsonObject
}

/** `folder` is the one that the session began in. */
export function sideEffectsOf(
  events: readonly TypedEvent[],
  folder?: string,
): { files: string[]; commands: string[]; tools: string[] } {
  const calls = callsIn(events)
  return {
    files: distinctPaths(folder, calls.filter(writes).flatMap(pathsOf)),
    commands: commandsOf(calls),
    tools: unknownToolsOf(calls),
  }
}

/** Each command that ran, once. */
export function commandsOf(calls: readonly Call[]): string[] {
  const commands = calls.map(({ name, input, ran }) => {
    const key = SHELL_TOOLS.get(name)
    return ran && key && input[key]
  })
  return [...new Set(commands.filter(isText))]
}

/** The names of the tools that ran, and of which we cannot tell what they did. */
export function unknownToolsOf(calls: readonly Call[]): string[] {
  return [...new Set(calls.flatMap(({ name, ran }) => (ran && isUnknown(name) ? name : [])))]
}

export function mayChangeFiles(events: readonly TypedEvent[]): boolean {
  return callsIn(events).some((call) => isOpaque(call) || (writes(call) && pathsOf(call).length > 0))
}

/** Whether the call may have changed files that it does not name. */
export function isOpaque({ name, ran }: Call): boolean {
  return ran && (SHELL_TOOLS.has(name) || DELEGATING_TOOL.test(name) || isUnknown(name))
}

function isUnknown(name: string): boolean {
  const lists = [READING_TOOLS, WRITING_TOOLS, SHELL_TOOLS, HARMLESS_TOOLS]
  return !lists.some((list) => list.has(name)) && !DELEGATING_TOOL.test(name) && name !== 'apply_patch'
}

export function writes({ name, input }: Call): boolean {
  return !READING_TOOLS.has(name) && input.command !== 'view'
}

export function pathsOf({ name, input, ran, meta }: Call): string[] {
  // A patch that fails halfway is not rolled back.
  if (name === 'apply_patch' && isText(input.input)) {
    return [...input.input.matchAll(PATCHED_FILE)].map(([, patched]) => patched).filter(isText)
  }
  if (!ran || !(READING_TOOLS.has(name) || WRITING_TOOLS.has(name))) return []
  return [meta?.path ?? input.file_path ?? input.path].filter(isText)
}

export function callsIn(events: readonly TypedEvent[]): Call[] {
  const calls: Call[] = []
  /** By the id of the call, and by that of its approval. */
  const byId = new Map<string | undefined, Call | undefined>()
  const add = (id: string, call: Call): void => {
    calls.push(call)
    byId.set(id, call)
  }
  const update = (id: string | undefined, change: (call: Call) => Partial<Call>): void => {
    const call = byId.get(id)
    if (call) Object.assign(call, change(call))
  }
  for (const { seq, type, data, time, surfaceOp } of events) {
    switch (type) {
      case 'tool/call':
        add(data.callId, { seq, name: data.name, input: parseInput(data.arguments), ran: true, time })
        break
      case 'tool/ptc-dispatch':
      case 'tool/code-dispatch':
        add(data.subCallId, {
          seq,
          name: data.name,
          input: parseInput(data.arguments),
          ran: hasRun(data.name, data),
          time,
          output: data.isError ? undefined : data.content,
          meta: members(data.meta),
        })
        break
      case 'approval/asked':
        byId.set(data.id, byId.get(data.callId))
        update(data.id, () => ({ ran: false }))
        break
      case 'approval/decided':
        update(data.id, () => ({ ran: data.outcome === 'allowed-once' }))
        break
      case 'tool/result': {
        const result = surfaceOp === 'append' ? toolResultOf(data.message) : undefined
        const ended = { isError: result?.isError, error: data.error }
        update(result?.callId, ({ name, ran }) => ({
          ran: ran && hasRun(name, ended),
          time,
          output: result?.isError ? undefined : result?.content,
          meta: members(data.meta),
        }))
        break
      }
      default:
    }
  }
  return calls
}

function hasRun(
  name: string,
  { isError, error }: Pick<EventData['tool/ptc-dispatch'], 'isError' | 'error'>,
): boolean {
  return !isError || (isUnknown(name) ? !NOT_DISPATCHED.has(error?.code) : BROKEN_OFF.has(error?.code))
}

/** A model's arguments are a string of JSON, which need not be valid. A sub-call's are already parsed. */
export function parseInput(input: unknown): JsonObject {
  try {
    return members(typeof input === 'string' ? JSON.parse(input) : input)
  } catch {
    return {}
  }
}
