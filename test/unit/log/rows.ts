import { loadLog } from '../../../src/surface-fold/index.ts'

export const header = (version, more = {}) => ({
  version,
  id: 's1',
  createdAt: 1,
  delegationDepth: 0,
  ...(version >= 2 && { isSeeded: false }),
  ...more,
})

export const say = (seq, text = `m${seq}`) => ({
  type: 'user/message',
  seq,
  time: 1,
  surfaceOp: 'append',
  data: { id: `m${seq}`, role: 'user', source: { kind: 'user' }, content: [{ type: 'text', text }] },
})

export const event = (seq, type, data = {}) => ({ type, seq, time: 1, data })

/** Seqs 0 to 3: one turn with two messages. */
export const TURN = [
  event(0, 'turn/start', { turn: 1 }),
  say(1),
  say(2, '你好'),
  event(3, 'turn/end', { turn: 1, reason: { kind: 'completed' } }),
]

/** A string stands for itself; anything else becomes a line of JSON. */
export const lines = (...rows) =>
  rows.map((row) => (typeof row === 'string' ? row : `${JSON.stringify(row)}\n`)).join('')

export const headerLine = (version, more) => lines({ type: 'session', ...header(version, more) })

export async function read(bytes, options) {
  const log = await loadLog(typeof bytes === 'string' ? Buffer.from(bytes) : bytes, options)
  return {
    ok: log.ok,
    rules: log.problems.map(({ rule }) => rule),
    lost: log.problems.some(({ lost }) => lost),
    nodes: log.surface.nodes.map(({ seq }) => seq),
  }
}
