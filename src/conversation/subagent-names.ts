/**
 * From DSH 0.2.2 on, the model calls a subagent by a name, or by a path of names such as `reviewer/checker`. Each log
 * pairs the names of the subagents that it started with their ids.
 */
import { isText, type JsonObject, members } from '../log/json.ts'
import type { History } from '../recall/tree/history.ts'

const NAMING_EVENTS = new Set(['subagent/catalog', 'subagent-name/bound'])
/** The name of the session at the top. Some versions of DSH begin each path with it. */
const ROOT = 'lead'

const indexes = new WeakMap<History, { readonly ids: Map<string, string>; count: number }>()

/** Whom a call of `send_message` is for, under whichever key its version of DSH has. */
export function recipientIn(input: JsonObject): string | undefined {
  return [input.agent, input.name, input.agent_id, input.subagent_id].find(isText)
}

/**
 * The id for what the model called a subagent. A path gives the id of its first subagent, followed by the names below
 * that one, which only its own log knows. What is not a known name is taken for an id.
 */
export function resolveSubagent(history: History, spoken: string): [id: string, ...below: string[]] {
  if (spoken === ROOT) return [history.header.id]
  const ids = idsByName(history)
  const path = withoutRoot(spoken)
  const [first = '', ...below] = ids.has(path) ? [path] : path.split('/')
  return [ids.get(first) ?? first, ...below]
}

function idsByName(history: History): ReadonlyMap<string, string> {
  const index = indexes.get(history) ?? { ids: new Map<string, string>(), count: 0 }
  indexes.set(history, index)
  for (const { type, data } of history.events.slice(index.count)) {
    const { name, childId } = members(data)
    if (NAMING_EVENTS.has(type) && isText(name) && isText(childId)) index.ids.set(withoutRoot(name), childId)
  }
  index.count = history.events.length
  return index.ids
}

const withoutRoot = (path: string): string =>
  path.startsWith(`${ROOT}/`) ? path.slice(ROOT.length + 1) : path
