/** Formats v0 and v1 store a run of stream deltas, each an event of its own, as one row. */
import type { SessionEvent } from '../events.ts'
import { type JsonObject, isCount, isInteger, isList, members, sameJson } from '../json.ts'
import { fail } from '../problem.ts'
import { Rule } from '../rules/ids.ts'

export interface PackedRow {
  readonly type: string
  readonly seq0: number
  readonly time0: number
  readonly data: JsonObject & { readonly dt: readonly number[] }
}

interface Packing {
  readonly rowType: string
  readonly chunkType: string
  /** The row's list of strings, and the chunk key that each string fills. */
  readonly listKey: string
  readonly deltaKey: string
}

const PACKINGS: readonly Packing[] = [
  { rowType: 'text-chunks', chunkType: 'text-delta', listKey: 'texts', deltaKey: 'text' },
  { rowType: 'reasoning-chunks', chunkType: 'reasoning-delta', listKey: 'texts', deltaKey: 'text' },
  { rowType: 'tool-call-chunks', chunkType: 'tool-call-delta', listKey: 'args', deltaKey: 'argumentsDelta' },
]
const PACKING_OF_ROW = new Map<unknown, Packing>(PACKINGS.map((packing) => [packing.rowType, packing]))
export const SHORTEST_RUN = 3

/** The row as a packed row, or undefined if it is of another type. Throws D1 if it is malformed. */
export function asPackedRow(row: JsonObject): PackedRow | undefined {
  const packing = PACKING_OF_ROW.get(row.type)
  if (!packing) return undefined
  return isWellPacked(row, packing)
    ? (row as unknown as PackedRow)
    : fail(Rule.jsonRow, `the ${packing.rowType} row is malformed`)
}

function isWellPacked(row: JsonObject, { listKey }: Packing): boolean {
  const data = members(row.data)
  const { turn, step, index, dt, [listKey]: deltas } = data
  const callKeys = listKey === 'texts' ? [] : 'name' in data ? ['id', 'name'] : ['id']
  // Every allowed key is checked by name below, so the count of keys shows whether there is an extra one.
  return (
    Object.keys(row).length === 4 &&
    isCount(row.seq0) &&
    isInteger(row.time0) &&
    Object.keys(data).length === 5 + callKeys.length &&
    typeof turn === 'number' &&
    typeof step === 'number' &&
    typeof index === 'number' &&
    callKeys.every((key) => typeof data[key] === 'string') &&
    isList(deltas) &&
    deltas.every((delta) => typeof delta === 'string') &&
    isList(dt) &&
    dt.length === deltas.length - 1 &&
    dt.every(isInteger)
  )
}

export function packedEventCount(row: PackedRow): number {
  return row.data.dt.length + 1
}

export function unpackRow(row: PackedRow): SessionEvent[] {
  const { chunkType, listKey, deltaKey } = PACKING_OF_ROW.get(row.type) as Packing
  const { turn, step, dt, [listKey]: deltas, ...shared } = row.data
  let time = row.time0
  return (deltas as string[]).map((delta, index) => ({
    type: 'assistant/chunk',
    seq: row.seq0 + index,
    time: (time += dt[index - 1] ?? 0),
    data: { turn, step, chunk: { type: chunkType, ...shared, [deltaKey]: delta } },
  }))
}

/**
 * Packs each run of at least `SHORTEST_RUN` deltas of one block. A run that would not unpack to the very same events is
 * left as it is.
 */
export function packRows(events: readonly SessionEvent[]): (SessionEvent | PackedRow)[] {
  const runs: { events: SessionEvent[]; likeness: string | undefined }[] = []
  for (const event of events) {
    const likeness = likenessOf(event)
    const run = runs.at(-1)
    if (likeness !== undefined && run?.likeness === likeness) run.events.push(event)
    else runs.push({ events: [event], likeness })
  }
  return runs.flatMap<SessionEvent | PackedRow>(({ events }) => packRun(events) ?? events)
}

function likenessOf(event: SessionEvent): string | undefined {
  if (event.type !== 'assistant/chunk') return undefined
  const { turn, step } = members(event.data)
  const { type, index, id, name } = chunkOf(event)
  return JSON.stringify([turn, step, type, index, id, name])
}

function packRun(run: readonly SessionEvent[]): PackedRow | undefined {
  const [first] = run
  if (!first || run.length < SHORTEST_RUN) return undefined
  const packing = PACKINGS.find(({ chunkType }) => chunkType === chunkOf(first).type)
  if (!packing) return undefined

  const { turn, step } = members(first.data)
  const { type: _type, [packing.deltaKey]: _delta, ...shared } = chunkOf(first)
  const dt = run.slice(1).map((event, index) => event.time - (run[index] as SessionEvent).time)
  const deltas = run.map((event) => chunkOf(event)[packing.deltaKey])
  const data = { turn, step, ...shared, dt, [packing.listKey]: deltas }
  const row = { type: packing.rowType, seq0: first.seq, time0: first.time, data }
  return isWellPacked(row, packing) && sameJson(unpackRow(row), run) ? row : undefined
}

function chunkOf(event: SessionEvent): JsonObject {
  return members(members(event.data).chunk)
}
