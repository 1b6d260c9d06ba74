/** Logs that real DSH wrote, each with one or two seeded faults. */
import { rowsOf, textOf } from './logs.ts'

export const JUNK = [null, '', 'junk', 0, -1, 1.5, 7, true, false, [], {}, ['junk'], { junk: 1 }]

/** Every member of a value, however deep, as its holder and its key. */
export function* membersOf(holder, path = []) {
  for (const key of Object.keys(holder)) {
    yield { holder, key, path: [...path, key] }
    if (typeof holder[key] === 'object' && holder[key]) yield* membersOf(holder[key], [...path, key])
  }
}

/** Gives the rows their seqs anew. With `follow`, what cites an event goes on citing it. */
function recount(rows, follow: boolean) {
  const moved = new Map()
  let seq = 0
  for (const row of rows.slice(1)) {
    const key = 'seq0' in row ? 'seq0' : 'seq'
    const length = key === 'seq0' ? (row.data?.dt?.length ?? 0) + 1 : 1
    for (let offset = 0; offset < length; offset++) moved.set(row[key] + offset, seq + offset)
    row[key] = seq
    seq += length
  }
  if (!follow) return
  for (const { holder, key, path } of membersOf(rows)) {
    const cites = path.some((name) => /Seqs?$|^surfaceOp$|^shadowedRange$|^seedLength$/.test(name))
    if (cites && moved.has(holder[key])) holder[key] = moved.get(holder[key])
  }
}

/** Each changes `rows` in place, at the row `at`, and says what it did. */
const OF_A_VALUE = {
  replace: ({ holder, key }, { pick }) => (holder[key] = structuredClone(pick(JUNK))),
  remove: ({ holder, key }) => (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key]),
  extend: ({ holder }) =>
    Array.isArray(holder) ? holder.push(structuredClone(holder[0])) : (holder.extra = 1),
  nudge: ({ holder, key }, { pick }) => {
    const value = holder[key]
    return (holder[key] =
      typeof value === 'number' ? value + pick([-1, 1]) : typeof value === 'string' ? `${value}x` : !value)
  },
  borrow: ({ holder, key }, { pick }, rows) =>
    (holder[key] = structuredClone(
      pick([...membersOf(rows)].filter((other) => other.key === key)).holder[key],
    )),
}

const OF_A_ROW = {
  drop: (rows, at) => rows.splice(at, 1),
  repeat: (rows, at) => rows.splice(at, 0, structuredClone(rows[at])),
  swap: (rows, at) => rows.splice(at + 1, 0, ...rows.splice(at, 1)),
  move: (rows, at, { below }) => rows.splice(1 + below(rows.length - 1), 0, ...rows.splice(at, 1)),
  truncate: (rows, at) => rows.splice(at),
  foreign: (rows, at, { pick }) =>
    rows.splice(at, 0, {
      type: 'plugin/own',
      seq: -1,
      time: 1,
      data: {},
      ...pick([{}, { ignorable: true }]),
    }),
}

function dice(seed: number, index: number) {
  let state = Math.imul(seed, 0x9e3779b1) ^ Math.imul(index + 1, 0x85ebca6b)
  const below = (limit: number) => {
    state = (state + 0x6d2b79f5) | 0
    const mixed = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d)
    return (Math.imul(mixed ^ (mixed >>> 12), 0x297a2d39) >>> 8) % limit
  }
  return { below, pick: (values) => values[below(values.length)] }
}

function mutate(rows, random) {
  const { below, pick } = random
  if (below(4) > 0 || rows.length < 2) {
    // A type is drawn first, so that rare events get as many faults as common ones.
    const type = pick([...new Set(rows.map((row) => row.type))])
    const at = pick(rows.flatMap((row, index) => (row.type === type ? index : [])))
    const member = pick([...membersOf(rows[at])])
    const [name, change] = pick(Object.entries(OF_A_VALUE))
    change(member, random, rows)
    return `line ${at + 1} ${type}: ${name} ${member.path.join('.')} → ${JSON.stringify(member.holder[member.key])}`
  }
  const at = 1 + below(rows.length - 1)
  const { type } = rows[at]
  const [name, change] = pick(Object.entries(OF_A_ROW))
  change(rows, at, random)
  const seqs = pick(['kept', 'recounted', 'followed', 'followed'])
  if (seqs !== 'kept') recount(rows, seqs === 'followed')
  return `line ${at + 1} ${type}: ${name}, seqs ${seqs}`
}

/** The same seed and index give the same mutant. One in five has two faults. */
export function mutant(logs, seed: number, index: number) {
  const random = dice(seed, index)
  const { name, text } = random.pick(logs)
  const rows = rowsOf(text)
  const changes = Array.from({ length: random.below(5) === 0 ? 2 : 1 }, () => mutate(rows, random))
  return { name: `${name}, ${changes.join('; ')}`, text: textOf(rows) }
}
