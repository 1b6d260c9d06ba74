/** What other plugins have written into logs, and a way to tell whether two logs hold the same conversation. */
import {
  type EventDraft,
  type SessionEvent,
  formatOf,
  messageOf,
  pluginSource,
  renumber,
} from '../../src/log/index.ts'
import { History, type WholeLog } from '../../src/recall/index.ts'
import { deriveMessages, loadLog } from '../../src/surface-fold/index.ts'

interface Scene {
  readonly version: number
  /** The last turn that was started. */
  readonly turn: number
  readonly seq: number
}

/** The marker, with the events that its plugin writes before and after it. */
interface Shape {
  readonly versions: readonly number[]
  /** It can leave later messages standing. */
  readonly cutsMiddle?: true
  write(scene: Scene): { before?: EventDraft[]; marker: EventDraft; after?: EventDraft[] }
}

const empty = (role: string, id: string, source: object, rest: object) => ({
  type: `${role}/message`,
  data: { ...rest, message: { id, role, content: [], source } },
})
const user = (data: object) => ({ type: 'user/message', data: { role: 'user', ...data } })
const named = (version: number, name: string) => pluginSource(formatOf({ version }), name)

const REWIND = { kind: 'model', provider: 'dsh-rewind', model: 'rewind-marker' }
const REAL_MODEL = { kind: 'model', provider: 'deepseek-official', model: 'deepseek-v4-flash' }
const EDITOR = { editor: { targetSeq: 1, text: 'old words' } }

const inStep = (at: object, marker: EventDraft) => ({
  before: [{ type: 'step/start', data: at }],
  marker,
  after: [{ type: 'step/end', data: at }],
})

function inTurn(
  turn: number,
  marker: (at: object) => EventDraft,
  end = { reason: { kind: 'completed' } } as object,
) {
  const at = { turn, step: 1 }
  const step = inStep(at, marker(at))
  return {
    ...step,
    before: [{ type: 'turn/start', data: { turn } }, ...step.before],
    after: [...step.after, { type: 'turn/end', data: { turn, ...end } }],
  }
}

export const SHAPES = {
  "dsh-recall's empty reply": {
    versions: [0],
    write: ({ turn, seq }) => ({
      marker: empty(
        'assistant',
        `recall-${seq}-1`,
        { kind: 'model', provider: 'dsh-recall', model: 'recall' },
        { turn, recall: { boundary: 1, end: 2 } },
      ),
    }),
  },
  "dsh-recall's empty system message": {
    versions: [4],
    write: ({ turn, seq }) => ({
      marker: empty(
        'system',
        `recall-${seq}-1`,
        { kind: 'system-prompt' },
        { turn, step: 1, recall: { boundary: 1, end: 2 } },
      ),
    }),
  },
  "dsh-rewind's reply in the next turn's name": {
    versions: [0],
    write: ({ turn, seq }) => ({
      marker: empty('assistant', `w${seq}`, REWIND, { turn: turn + 1, step: 0 }),
    }),
  },
  "dsh-rewind's reply in the last turn's name": {
    versions: [0],
    write: ({ turn, seq }) => ({ marker: empty('assistant', `w${seq}`, REWIND, { turn, step: 0 }) }),
  },
  "dsh-rewind's step in a closed turn": {
    versions: [0],
    write: ({ turn, seq }) =>
      inStep({ turn, step: 9 }, empty('assistant', `w${seq}`, REWIND, { turn, step: 9 })),
  },
  "dsh-rewind's empty user message": {
    versions: [0, 4],
    write: ({ version, seq }) => ({
      marker: user({ id: `w${seq}`, content: [], source: named(version, 'dsh-rewind') }),
    }),
  },
  "dsh-rewind's empty user message, retyped by hand": {
    versions: [0],
    write: ({ version, seq }) => ({
      marker: {
        ...user({ id: `w${seq}`, content: [], source: named(version, 'dsh-rewind') }),
        type: 'assistant/message',
      },
    }),
  },
  "dsh-message-editor's reply with no turn": {
    versions: [0],
    cutsMiddle: true,
    write: ({ seq }) => ({
      marker: empty('assistant', `message-editor-${seq}`, REAL_MODEL, { turn: null, step: null, ...EDITOR }),
    }),
  },
  "dsh-retrace's step in a closed turn": {
    versions: [0],
    cutsMiddle: true,
    write: ({ turn, seq }) =>
      inStep(
        { turn, step: 9 },
        empty('assistant', `retrace-${seq}`, REAL_MODEL, { turn, step: 9, ...EDITOR }),
      ),
  },
  "dsh-retrace's own turn, which ends with no reason": {
    versions: [0],
    cutsMiddle: true,
    write: ({ turn, seq }) =>
      inTurn(turn + 1, (at) => empty('assistant', `retrace-${seq}`, REAL_MODEL, { ...at, ...EDITOR }), {}),
  },
  "dsh-delete-turn's system message with its own source": {
    versions: [4],
    cutsMiddle: true,
    write: ({ turn, seq }) => ({
      marker: empty('system', `d${seq}`, { kind: 'plugin:dsh-delete-turn' }, { turn, step: 1 }),
    }),
  },
  "dsh-delete-turn's own turn": {
    versions: [4],
    cutsMiddle: true,
    write: ({ turn, seq }) =>
      inTurn(turn + 1, (at) =>
        empty('system', `d${seq}`, { kind: 'system-prompt', plugin: 'dsh-delete-turn' }, at),
      ),
  },
  "dsh-delete-turn's empty user message": {
    versions: [0, 4],
    cutsMiddle: true,
    write: ({ turn, seq }) => ({
      marker: user({
        id: `d${seq}`,
        content: [],
        source: { kind: 'plugin:dsh-delete-turn', deletedTurn: turn },
      }),
    }),
  },
  "dsh-rerun-turn's empty user message": {
    versions: [4],
    cutsMiddle: true,
    write: ({ seq }) => ({
      marker: user({ id: `d${seq}`, content: [], source: { kind: 'plugin:dsh-rerun-turn', rerunId: 'r1' } }),
    }),
  },
  "dsh-rewind-pro's message with no id": {
    versions: [0, 4],
    write: () => ({
      marker: user({
        content: [{ type: 'text', text: '[rewind] 2 earlier turns hidden' }],
        source: { kind: 'user' },
      }),
    }),
  },
} satisfies Record<string, Shape>

export type ShapeName = keyof typeof SHAPES

export function shapesFor(version: number, cutsMiddle = false): ShapeName[] {
  return Object.entries<Shape>(SHAPES)
    .filter(([, shape]) => shape.versions.includes(version) && (!cutsMiddle || shape.cutsMiddle))
    .map(([name]) => name as ShapeName)
}

/** Puts drafts in front of the event at `seq`, and moves everything from there on. */
export function insert({ header, events }: WholeLog, seq: number, drafts: readonly EventDraft[]): WholeLog {
  const move = (old: number) => (old < seq ? old : old + drafts.length)
  const moved = events.map((event) => renumber(event, move, formatOf(header)))
  const added = drafts.map((draft, index) => ({ ...draft, seq: seq + index, time: header.createdAt }))
  const seed = header.seedLength !== undefined && { seedLength: move(header.seedLength) }
  return { header: { ...header, ...seed }, events: moved.toSpliced(seq, 0, ...added) }
}

/**
 * Makes the sound replacement at `seq` look as if that plugin had written it. Later turns keep their numbers, as
 * under a running DSH, whose loop does not notice a plugin's turn.
 */
export function disguise(log: WholeLog, seq: number, name: ShapeName): WholeLog {
  const { header, events } = log
  const turn = events.slice(0, seq).findLast(({ type }) => type === 'turn/start').data.turn
  const {
    before = [],
    marker,
    after = [],
  } = (SHAPES[name] as Shape).write({ version: header.version, turn, seq })
  const swapped = { header, events: events.with(seq, { ...events[seq], ...marker }) }
  const start = events[seq - 1].type === 'compaction/prune' ? seq - 1 : seq
  return insert(insert(swapped, seq + 1, after), start, before)
}

export async function readEvents(source): Promise<WholeLog> {
  const events: SessionEvent[] = []
  const { header } = await loadLog(source, { unpack: true, observe: () => (event) => events.push(event) })
  return { header, events }
}

/** What the model gets, what people see and what the log holds, with no seq in it and every marker alike. */
export function conversationOf({ header, events }: WholeLog) {
  const history = new History(header, events)
  const { visibility, surface } = history
  const isMarker = (seq: number) => ['recall', 'cut'].includes(visibility.replacementAt(seq)?.kind)
  const nameOf = (seq: number) => (isMarker(seq) ? 'a marker' : messageOf(history.eventAt(seq)).id)
  const said = ({ role, content }) => ({ role, content })
  return {
    sent: surface.nodes.flatMap((node) =>
      isMarker(node.seq) ? 'a marker' : deriveMessages({ nodes: [node] }).map(said),
    ),
    prompts: visibility.prompts.map(({ id }) => id),
    notices: visibility.tombstones.map(({ kind, target }) => `${kind} of ${nameOf(target)}`),
    stored: events.filter(({ surfaceOp }) => surfaceOp === 'append').map((event) => said(messageOf(event))),
  }
}
