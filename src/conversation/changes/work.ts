/** What a part of a conversation did outside it: its tool calls, its subagents', and what the live DSH recorded. */
import { textOf } from '../../log/messages.ts'
import { distinctPaths, pathIn } from '../../log/paths.ts'
import type { TypedEvent } from '../../log/typed.ts'
import {
  type Call,
  callsIn,
  commandsOf,
  isOpaque,
  pathsOf,
  unknownToolsOf,
  writes,
} from '../../recall/plan/side-effects.ts'
import type { History } from '../../recall/tree/history.ts'
import { type SeqSpan, countBelow } from '../../recall/tree/spans.ts'
import { recipientIn, resolveSubagent } from '../subagent-names.ts'
import type { Hunk } from './splices.ts'

/** What a shell can look up for the pure code. */
export interface WorkSources {
  /** A subagent's log, if it has one that can be read. */
  subagentLog(sessionId: string): Promise<History | undefined>
  /** What the live DSH holds for the `workspace/changes` event at this seq. It forgets that when it quits. */
  turnRecord?(seq: number): TurnRecord | undefined
}

/** DSH 0.2 compares the files before and after each turn. */
export interface TurnRecord {
  /** Absolute, or from the session's folder. */
  readonly paths: readonly string[]
  /** It compared a whole Git repository and lists every difference, so it has what commands wrote. */
  readonly isWhole: boolean
  /** For the file at this index of `paths`. Undefined if the file is binary or too large. */
  diff(index: number): Promise<RecordedDiff | undefined>
}

export interface RecordedDiff {
  readonly existedBefore: boolean
  readonly existsAfter: boolean
  readonly hunks: readonly Hunk[]
}

export interface WorkCall extends Call {
  /** The files that it names, as `pathIn` spells them for the session. */
  readonly paths: readonly string[]
  /** It may have changed files that no log names. */
  readonly isOpaque: boolean
}

export interface RecordedTurn {
  readonly record: TurnRecord
  /** Epoch milliseconds. */
  readonly from: number
  readonly to: number
  /** It ran a command or the like. Otherwise, what the record has and the log lacks is the user's own work. */
  readonly isOpaque: boolean
}

export interface Work {
  readonly folder: string | undefined
  /** In the order of time. */
  readonly calls: readonly WorkCall[]
  /** The rest of the calls in the same logs, which tell what a file held. This reads the whole of each log. */
  otherCalls(): WorkCall[]
  readonly turns: readonly RecordedTurn[]
  readonly files: readonly string[]
  readonly commands: readonly string[]
  /** The tools of which we cannot tell what they did. */
  readonly tools: readonly string[]
  /** Other files may have been changed too. */
  readonly partial: boolean
}

/** Tools that give work to a subagent whose own log tells the rest. */
const DELEGATING = /^(?:subagent|send_message$)/

export async function workIn(
  history: History,
  spans: readonly SeqSpan[],
  sources: WorkSources,
): Promise<Work> {
  const { id, cwd: folder } = history.header
  const events = history.eventsIn(spans)
  const seqs = new Set(events.map(({ seq }) => seq))
  const logs = await logsFrom(history, history, events, sources, new Set([id]))
  const calls = logs.flatMap((log) => callsOf(log, log.own, folder)).sort((a, b) => a.time - b.time)
  const otherCalls = (): WorkCall[] =>
    logs.flatMap((log) => {
      const own = new Set(log.own)
      return callsOf(
        log,
        eventsOf(log.history).filter((event) => !own.has(event)),
        folder,
      )
    })

  // A turn's later record takes the place of its earlier one.
  const lastRecords = new Map(
    events.flatMap((it) => (it.type === 'workspace/changes' ? [[it.data.turn, it]] : [])),
  )
  const turns = [...lastRecords.values()].flatMap(({ seq, time: to }): RecordedTurn[] => {
    const record = sources.turnRecord?.(seq)
    const from = startOfWholeTurn(history, seq, seqs)
    if (!record || from === undefined) return []
    return [
      { record, from, to, isOpaque: calls.some((call) => call.isOpaque && isDuring({ from, to }, call)) },
    ]
  })
  const isRecorded = (call: Call): boolean =>
    call.input.run_in_background !== true && turns.some((turn) => turn.record.isWhole && isDuring(turn, call))
  const files = [
    ...calls.filter(writes).flatMap(({ paths }) => paths),
    ...turns.flatMap((turn) => (turn.isOpaque ? turn.record.paths : [])),
  ]
  return {
    folder,
    calls,
    otherCalls,
    turns,
    files: distinctPaths(folder, files),
    commands: commandsOf(calls),
    tools: unknownToolsOf(calls),
    partial: calls.some((call) => call.isOpaque && !isRecorded(call)),
  }
}

export function isDuring(
  { from, to }: Pick<RecordedTurn, 'from' | 'to'>,
  { time }: Pick<Call, 'time'>,
): boolean {
  return from <= time && time <= to
}

/** When the turn around `seq` began. Undefined if it called a tool before `seqs` begin, as its record has that too. */
function startOfWholeTurn({ events }: History, seq: number, seqs: ReadonlySet<number>): number | undefined {
  for (let index = countBelow(events, seq); index >= 0; index--) {
    const event = events[index]
    if (event?.type === 'turn/start') return event.time
    if (event?.type === 'tool/call' && !seqs.has(event.seq)) return undefined
  }
  return undefined
}

/** A log, and those of its events that are part of the work. */
interface Log {
  readonly history: History
  readonly own: readonly TypedEvent[]
  /** The log of each subagent that those events gave work to was found. */
  readonly hasSubagents: boolean
}

/** This log, and those of the subagents that `own` started or gave more to do, at any depth. */
async function logsFrom(
  root: History,
  history: History,
  own: readonly TypedEvent[],
  sources: WorkSources,
  visited: Set<string>,
): Promise<Log[]> {
  const ownTasks = tasksIn(root, own)
  const allTasks = ownTasks.length === 0 ? [] : tasksIn(root, eventsOf(history))
  const below: Log[] = []
  let followed = 0
  for (const [childId, tasks] of Map.groupBy(ownTasks, (task) => task.childId)) {
    // A subagent may also write to its parent.
    const child = visited.has(childId) ? undefined : await logAt(childId.split('/'), sources)
    visited.add(childId)
    if (!child) continue
    followed += tasks.length
    // What a subagent does belongs to the task that it was last given.
    const given = allTasks.filter((task) => task.childId === childId)
    const ofChild = eventsOf(child).filter(({ time }) => {
      const last = given.findLast((task) => task.time <= time) ?? given[0]
      return tasks.some(({ seq }) => seq === last?.seq)
    })
    below.push(...(await logsFrom(root, child, ofChild, sources, visited)))
  }
  const delegated = callsIn(own).filter(({ ran, name }) => ran && DELEGATING.test(name))
  return [{ history, own, hasSubagents: followed >= delegated.length }, ...below]
}

async function logAt(
  [id = '', ...below]: readonly string[],
  sources: WorkSources,
): Promise<History | undefined> {
  const log = await sources.subagentLog(id)
  return log && below.length > 0 ? logAt(resolveSubagent(log, below.join('/')), sources) : log
}

/** Without our own bookkeeping, and without the parent's events that a forked subagent's log begins with. */
function eventsOf(history: History): TypedEvent[] {
  const { origin, createdAt } = history.header
  const events = history.eventsIn([{ from: 0, to: Infinity }])
  return origin === 'subagent' ? events.filter(({ time }) => time >= createdAt) : events
}

function callsOf({ history, hasSubagents }: Log, events: readonly TypedEvent[], folder?: string): WorkCall[] {
  return callsIn(events).map((call) => ({
    ...call,
    paths: pathsOf(call).map((path) => pathIn(folder, path, history.header.cwd)),
    isOpaque: isOpaque(call) && !(hasSubagents && DELEGATING.test(call.name)),
  }))
}

interface Task {
  /** An id, or a path of names that starts from one. */
  readonly childId: string
  readonly seq: number
  readonly time: number
}

/** Each time that a subagent was started or given more to do. Before 0.2, only a tool's answer names a new one. */
function tasksIn(root: History, events: readonly TypedEvent[]): Task[] {
  const started = events.flatMap(({ type, data, seq, time }) =>
    type === 'subagent/catalog' ? [{ childId: data.childId, seq, time }] : [],
  )
  const given = callsIn(events).flatMap(({ name, input, output, seq, time }) => {
    if (!output || !DELEGATING.test(name)) return []
    const answered = started.length > 0 ? undefined : /^started subagent (\S+)/.exec(textOf(output))?.[1]
    const spoken = name === 'send_message' ? recipientIn(input) : answered
    const childId = spoken && resolveSubagent(root, spoken).join('/')
    // The subagent may begin before the call has its result.
    return childId === undefined
      ? []
      : [{ childId, seq, time: events[countBelow(events, seq)]?.time ?? time }]
  })
  return [...started, ...given].sort((a, b) => a.seq - b.seq)
}
