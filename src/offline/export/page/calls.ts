/** Tool calls and their results in the page. */
import { splicesBetween } from '../../../conversation/changes/splices.ts'
import type { Entry } from '../../../conversation/conversation.ts'
import type { Part, Said } from '../../../conversation/parts.ts'
import { type JsonObject, asString, isObject } from '../../../log/json.ts'
import { parseJson } from '../../../log/limits.ts'
import { type Highlighter, languageOfFile } from './code.ts'
import { Markup, folded, markup } from './markup.ts'
import { terminalText } from './terminal.ts'

export type ToolCall = Extract<Part, { type: 'tool-call' }>

/** A call, with the seq of the reply that made it. */
export interface MadeCall extends ToolCall {
  readonly seq: number
}

/** Each with the language of its commands. */
const SHELLS = new Map([
  ['bash', 'bash'],
  ['pwsh', 'powershell'],
])
/** The arguments that hold the old and the new text, in `edit` and in `str_replace_editor`. */
const EDITS = [
  ['old_string', 'new_string'],
  ['old_str', 'new_str'],
] as const
/** The argument that says what a call is about, by preference. */
const SUBJECTS = ['file_path', 'command', 'pattern', 'path', 'query', 'url', 'description']
/** DSH's shell tools report no error for a command that fails. They end its output with such a line. */
const ENDED_BADLY =
  /(?:^|\n)\[(?:(?:exit code:|Command finished with exit code|shell exited: code) (?!0\])(-?\d+)|(?:shell )?killed by signal: (\w+)|timed out after \d+ms)\]$/
/** What `read` gives: a head, the file's lines with their numbers, and a foot. */
const FILE_READ =
  /^(<path>(.*)<\/path>\n<type>file<\/type>\n<content>\n)(\d+: [^]*)(\n\n\(.*\)\n<\/content>)$/
const LINE_NUMBER = /^\d+: /

/** By the seq of each result. Some providers use one id again and again, so it is the newest call with that id. */
export function callsByResult(entries: readonly Entry[]): Map<number, MadeCall> {
  const byId = new Map<string | undefined, MadeCall>()
  const byResult = new Map<number, MadeCall>()
  for (const { seq, role, said, replaces } of entries) {
    for (const part of said?.parts ?? []) if (part.type === 'tool-call') byId.set(part.id, { ...part, seq })
    const call = role === 'tool' && said && (replaces ? byResult.get(replaces.first) : byId.get(said.from))
    if (call) byResult.set(seq, call)
  }
  return byResult
}

/** Such as the command or the file. */
export function subjectOf(call: ToolCall, input = inputOf(call)): string {
  // This tool's `command` is a verb such as `view`.
  const key = call.name === 'str_replace_editor' ? 'path' : SUBJECTS.find((each) => each in input)
  return spelled((key === undefined ? Object.values(input)[0] : input[key]) ?? '')
}

/** Such as "failed: exit code 1". Undefined if all went well. */
export function failureOf({ isError, parts }: Said, call: ToolCall | undefined): string | undefined {
  const last = parts.at(-1)
  const ending = call && SHELLS.has(call.name) && last?.type === 'text' && ENDED_BADLY.exec(last.text)
  if (!ending) return isError && 'failed'
  const [, code, signal] = ending
  return `failed: ${code ? `exit code ${code}` : (signal ?? 'timed out')}`
}

/** Each argument as it reads, and not as JSON spells it. */
export function callMarkup(call: ToolCall, highlighter: Highlighter): Markup {
  const input = inputOf(call)
  const [oldKey, newKey] =
    EDITS.find(([key]) => typeof input[key] === 'string') ?? ([undefined, undefined] as const)
  const diff = oldKey && diffOf(asString(input[oldKey]), asString(input[newKey]))
  const languageOf = (key: string): string => {
    if (typeof input[key] !== 'string') return 'json'
    if (key === 'command') return SHELLS.get(call.name) ?? ''
    if (call.name === 'apply_patch') return 'diff'
    if (call.name === 'run_code' && key === 'code') return 'typescript'
    return key === 'content' || key === 'file_text'
      ? languageOfFile(asString(input.file_path ?? input.path))
      : ''
  }
  const rows = Object.entries(input)
    .filter(([key]) => key !== oldKey && key !== newKey)
    .map(
      ([key, value]) => markup`<dt>${key}</dt> <dd>${highlighter.of(spelled(value), languageOf(key))}</dd> `,
    )
  return folded(
    markup`Calls ${call.name}${diff?.counts}`,
    markup`<dl class="call">${rows}</dl>${diff?.lines}`,
    subjectOf(call, input),
  )
}

export function outputMarkup(text: string, highlighter: Highlighter): Markup {
  const [, head, path, body, foot] = FILE_READ.exec(text) ?? []
  if (path === undefined || body === undefined) return terminalText(text)
  const lines = body.split('\n')
  const code = lines.map((line) => line.replace(LINE_NUMBER, '')).join('\n')
  const numbered = highlighter
    .of(code, languageOfFile(path))
    .text.split('\n')
    .map((line, index) => (LINE_NUMBER.exec(lines[index] ?? '')?.[0] ?? '') + line)
  return markup`${head}${new Markup(numbered.join('\n'))}${foot}`
}

/** It is made of the call's own arguments, which are masked, and so holds no line that the model did not write. */
function diffOf(oldText: string, newText: string): { counts: Markup; lines: Markup } {
  const linesOf = (text: string): string[] => (text === '' ? [] : text.split(/\r?\n/))
  const before = linesOf(oldText)
  const rows: Markup[] = []
  const add = (tag: string, lines: readonly string[]): void => {
    for (const line of lines) rows.push(markup`<${tag}>${line}\n</${tag}>`)
  }
  let [from, removed, added] = [0, 0, 0]
  for (const { at, count, lines } of splicesBetween(before, linesOf(newText))) {
    add('span', before.slice(from, at))
    add('del', before.slice(at, at + count))
    add('ins', lines)
    from = at + count
    removed += count
    added += lines.length
  }
  add('span', before.slice(from))
  return {
    counts: markup` <span class="plus">+${added}</span> <span class="minus">−${removed}</span>`,
    lines: markup`<pre class="diff">${rows}</pre>`,
  }
}

function inputOf(call: ToolCall): JsonObject {
  const input = parseJson(call.arguments)
  return isObject(input) ? input : { arguments: call.arguments }
}

function spelled(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2)
}
