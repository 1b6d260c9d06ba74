/**
 * DSH demands that the system prompt is the first message, and stands in the first step. Importers and plugins have
 * written messages before it.
 */
import type { SessionEvent } from '../../log/events.ts'
import { type Format, formatOf, pluginSource } from '../../log/formats.ts'
import { members } from '../../log/json.ts'
import { Rule } from '../../log/rules/ids.ts'
import { Turns } from '../../log/rules/turns.ts'
import { added, mintedId } from '../edits.ts'
import type { Harm, Remedy, Watch } from '../harm.ts'

/** Reports only a log that has no system prompt yet. Once it has one, a load rule reports the problem. */
const watch: Watch = (header, report) => {
  let first: { seq: number; line: number } | undefined
  let hasPrompt = !formatOf(header).surfaceRoles.has('system/message')
  return {
    accept({ type, seq }, change, line) {
      if (change) first ??= { seq, line }
      hasPrompt ||= type === 'system/message'
    },
    finish() {
      const message =
        'a message comes before any system prompt, so DSH will refuse the log after its next turn'
      if (first && !hasPrompt) report({ rule: Rule.headFirst, ...first, message })
    },
  }
}

/** These events may refer to a message, so they must move along with the messages. */
const CITES_MESSAGES = /^(?:compaction\/|session\/title|image\/offload)/

const remedy: Remedy = ({ events, format }, note) => {
  const first = events.find(({ type }) => format.surfaceRoles.has(type))
  const start = events.find(({ type }) => type === 'step/start')
  // Before v3, the upgrade puts the system prompt directly after the start of the first step.
  const storesPrompt = format.surfaceRoles.has('system/message')
  if (!first || (storesPrompt ? first.type === 'system/message' : start && start.seq < first.seq))
    return events
  const fix = (message: string): void => note({ kind: 'head', seq: first.seq, message })
  if (!start) {
    fix('add a first step before this message, for the system prompt to stand in; later seqs move up')
    return events.toSpliced(first.seq, 0, ...emptyStep(events.slice(0, first.seq), first))
  }

  const stored = events.find(({ type, seq }) => seq > start.seq && /^(?:system|assistant|step)\//.test(type))
  const head = storesPrompt && (stored?.type === 'system/message' ? stored : emptyHead(start, format))
  const end = head === stored ? head.seq : start.seq
  const before = events.slice(0, end + 1)
  const moves = ({ type, seq }: SessionEvent): boolean =>
    seq >= first.seq && (type === 'user/message' || CITES_MESSAGES.test(type))
  const extra = head && head !== stored ? [head] : []
  if (extra.length > 0) fix('add an empty system prompt to the first step; later seqs move up')
  else if (before.some(moves)) fix('move what comes before the system prompt to just after it')
  return [
    ...before.filter((event) => !moves(event)),
    ...extra,
    ...before.filter(moves),
    ...events.slice(end + 1),
  ]
}

function emptyStep(before: readonly SessionEvent[], neighbour: SessionEvent): SessionEvent[] {
  const open = new Turns()
  for (const event of before) open.accept(event)
  const turn = open.turn ?? open.lastTurn + 1
  const step = ['step/start', 'step/end'].map((type) => ({ type, data: { turn, step: 1 } }))
  const end = { type: 'turn/end', data: { turn, reason: { kind: 'completed' } } }
  const drafts = open.turn === undefined ? [{ type: 'turn/start', data: { turn } }, ...step, end] : step
  return drafts.map((draft) => added(draft, neighbour))
}

/** As the upgrade makes one. DSH fills it at the next turn. */
function emptyHead(start: SessionEvent, format: Format): SessionEvent {
  const source = format.hasPluginKind
    ? pluginSource(format, '@deepseek-ai/dsh-system-prompt')
    : { kind: 'system-prompt' }
  const message = { id: mintedId(start), role: 'system', content: [], source }
  const { turn, step } = members(start.data)
  return added({ type: 'system/message', data: { turn, step, message }, surfaceOp: 'append' }, start)
}

export const noHead: Harm = { watch, remedy }
