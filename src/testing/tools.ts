/** The tools that a story's model calls, each with what DSH logs beside its result. */
import type { JsonObject } from '../log/json.ts'
import type { Writer } from './writer.ts'

export interface Tool {
  /** The default is `bash`. The names in `KNOWN_TOOLS` get a made-up input, and the events that DSH's tool writes. */
  readonly name?: string
  readonly input?: JsonObject
  readonly output?: string
  readonly images?: number
  readonly isError?: boolean
}

export interface ToolUse {
  readonly name: string
  readonly input: JsonObject
  /** Writes the tool's own events while it runs, and gives the `meta` of its result. */
  readonly run?: () => JsonObject | undefined
}

type Use = Omit<ToolUse, 'name'>

const FILE = 'notes.md'

const USES: Record<string, (log: Writer) => Use> = {
  bash: (log) => ({ input: { command: log.word('command') } }),
  read: () => ({
    input: { file_path: FILE },
    run: () => ({ path: FILE, offset: 1, lines: [], totalLines: 0 }),
  }),
  write: (log) => ({
    input: { file_path: FILE, content: `${log.word('content')}\n` },
    run: () => ({ operation: 'create', diffs: [] }),
  }),
  edit(log) {
    const [oldText, newText] = [log.word('old'), log.word('new')]
    return {
      input: { file_path: FILE, old_string: oldText, new_string: newText },
      run: () => ({ diffs: [{ path: FILE, oldText, newText }] }),
    }
  },
  todo_write(log) {
    const todos = [{ content: log.word('task'), status: 'pending' }]
    return { input: { todos }, run: () => void log.write('todo/write', { todos }) }
  },
  working_directory(log) {
    const cwd = `${log.header.cwd ?? ''}/${log.word('folder')}`
    const type = 'working-directory/change'
    return {
      input: { cd: cwd },
      run: log.format.knownTypes.has(type) ? () => void log.write(type, { cwd }) : undefined,
    }
  },
  schedule_create(log) {
    const prompt = log.word('reminder')
    const scheduledAt = new Date(log.nextTime).toISOString()
    const schedule = { id: `schedule-${log.nextSeq}`, kind: 'after', prompt, afterSeconds: 60, scheduledAt }
    return {
      input: { prompt, after_seconds: 60 },
      run: () => void log.write('schedule/change', { version: 1, operation: 'create', schedule }),
    }
  },
  mcp__tracker__search: (log) => ({ input: { query: log.word('query') } }),
}

export const KNOWN_TOOLS = Object.keys(USES)

/** With an `input` of its own, a tool only has its call and its result. */
export function useOf(log: Writer, { name = 'bash', input, isError }: Tool): ToolUse {
  const use = input ? { input } : (USES[name] ?? USES.bash)?.(log)
  return { name, input: use?.input ?? {}, run: isError ? undefined : use?.run }
}
