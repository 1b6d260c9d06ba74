/** Harmed logs that were made up after public reports, and the kind of harm that each stands for. */
import { globSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { formatOf, pluginSource } from '../../src/log/index.ts'
import type { WholeLog } from '../../src/repair/harm.ts'
import { Story, story } from '../../src/testing/index.ts'
import { insert } from './harms.ts'

/** The text of each log, by its name. */
export const FIELD_LOGS = Object.fromEntries(
  globSync(join(import.meta.dirname, '../fixtures/field/*.jsonl'))
    .toSorted()
    .map((file) => [basename(file, '.jsonl'), readFileSync(file, 'utf8')]),
)

const ofType = (type) => (event) => event.type === type
const isPrompt = ({ type, data }) => type === 'user/message' && data.source.kind === 'user'

/** Edits a copy of the last event that fits. */
const change = (fits, edit) => (log: WholeLog) => {
  const event = structuredClone(log.events.findLast(fits))
  edit(event.data, event, log)
  return { header: log.header, events: log.events.with(event.seq, event) }
}
const blank = (fits) => (log: WholeLog) => {
  const { seq, time } = log.events.findLast(fits)
  const event = { type: 'plan/mode', seq, time, data: { active: false } }
  return { header: log.header, events: log.events.with(seq, event) }
}
const add = (draft) => (log: WholeLog) => insert(log, log.events.length, [draft])
const rewrite = (edit) => (log: WholeLog) => ({
  header: log.header,
  events: JSON.parse(edit(JSON.stringify(log.events), log)),
})
const callIdsIn = ({ events }) => events.filter(ofType('tool/call')).map(({ data }) => `"${data.callId}"`)
const goOn = ({ header, events }: WholeLog) => new Story(header, events)

const note = (source) => ({
  type: 'user/message',
  surfaceOp: 'append',
  data: { id: 'note', role: 'user', content: [{ type: 'text', text: 'a note' }], source },
})
const noteOf = ({ header }: WholeLog) => note(pluginSource(formatOf(header), 'notes'))

interface Kind {
  /** By default it is a harm in v0, v3 and v4. */
  readonly versions?: readonly number[]
  /** No repair can do without moving seqs. */
  readonly moves?: true
  readonly harm: (log: WholeLog) => WholeLog
}

const KINDS: Record<string, Kind> = {
  'a source of the bare kind "plugin"': {
    versions: [4],
    harm: add(note({ kind: 'plugin', plugin: 'notes' })),
  },
  "a plugin's own source kind": { versions: [0], harm: add(note({ kind: 'notes' })) },
  // On v4 the type may be a later DSH's, so a repair has to be told of it.
  "a plugin's own event type": {
    versions: [0, 3],
    harm: add({ type: 'fallbacks/switch', data: { to: 'other' } }),
  },
  'an unknown key': {
    versions: [0],
    harm: add({ type: 'permission/preset', data: { preset: 'workspace-write', origin: 'default' } }),
  },
  'an unknown key in a row': { harm: change(isPrompt, (_, event) => (event.origin = 'import')) },
  'a message with no source': { harm: change(isPrompt, (data) => delete data.source) },
  'a malformed stream': {
    versions: [3],
    harm: change(ofType('assistant/message'), (data) => (data.stream[0] = false)),
  },
  'a message before the first step': { moves: true, harm: (log) => insert(log, 0, [noteOf(log)]) },
  'a message and no turn': {
    moves: true,
    harm: (log) => insert({ header: log.header, events: [] }, 0, [noteOf(log)]),
  },
  'a call with no result': { moves: true, harm: blank(ofType('tool/result')) },
  'two calls with one id': {
    harm: rewrite((json, log) => json.replaceAll(callIdsIn(log)[1], callIdsIn(log)[0])),
  },
  'an empty call id': { harm: rewrite((json, log) => json.replaceAll(callIdsIn(log)[0], '""')) },
  'a message with no id': { harm: change(isPrompt, (data) => delete data.id) },
  'a prompt whose text is null': { harm: change(isPrompt, (data) => (data.content[0].text = null)) },
  'a reply with no stream': {
    versions: [3, 4],
    harm: change(ofType('assistant/message'), (data) => delete data.stream),
  },
  'a reply that differs from its stream': {
    versions: [0],
    harm: change(ofType('assistant/message'), (data) => (data.message.content.at(-1).text = 'edited')),
  },
  'an empty reasoning block': {
    harm: change(ofType('assistant/message'), (data) => (data.message.content[0].text = '')),
  },
  'a turn with no end': {
    moves: true,
    harm: (log) =>
      [({ type, data }) => type === 'turn/end' && data.turn === 2, ({ data }) => data.inserted?.length]
        .concat(({ data }) => data.removedCount)
        .reduce((harmed, fits) => blank(fits)(harmed), log),
  },
  'a turn that ends with no reason': { harm: change(ofType('turn/end'), (data) => (data.reason = null)) },
  'an error with no message': {
    versions: [0],
    harm: (log) =>
      change(
        ofType('turn/end'),
        (data) => (data.reason.error.message = ''),
      )(goOn(log).turn('four', { end: 'failed' })),
  },
  'a result that was pruned between turns': {
    moves: true,
    harm(log) {
      const { events } = goOn(log).turn('four', { tools: [{}], prune: true })
      const at = events.findLastIndex(ofType('compaction/prune'))
      const idle = goOn({ header: log.header, events: events.slice(0, at) }).restart()
      // The restart ends the turn, and leaves a marker that is not wanted here.
      const ended = { header: log.header, events: idle.events.slice(0, -1) }
      return insert(ended, ended.events.length, events.slice(at, at + 2))
    },
  },
  'a change to the input queue that does not fit': {
    harm: add({
      type: 'agent/inbox/spliced',
      data: { target: 'next-turn', start: 3, removedCount: 1, inserted: [] },
    }),
  },
  'a price for another range': {
    harm: (log) =>
      change(ofType('compaction/prune'), (data) => {
        data.shadowedSeqs.length = 1
        data.shadowedRange.end = data.shadowedRange.start
      })(goOn(log).recall('three')),
  },
  'a price with no count': {
    harm: (log) =>
      change(ofType('compaction/prune'), (data) => delete data.shadowedTokenCount)(goOn(log).recall('three')),
  },
  'an empty title': { harm: change(ofType('session/title'), (data) => (data.title = '')) },
  'a to-do with an unknown status': {
    harm: add({ type: 'todo/write', data: { todos: [{ content: 'sweep', status: 'done' }] } }),
  },
}

/** Each kind in each format in which it is a harm. */
export const HARMED = Object.entries(KINDS).flatMap(([kind, { versions = [0, 3, 4], moves = false, harm }]) =>
  versions.map((version) => {
    const log = story(version)
      .turn('one')
      .turn('two', { tools: [[{}, {}]] })
      .turn('three')
    return { name: `${kind} in v${version}`, moves, log: harm(log) }
  }),
)
