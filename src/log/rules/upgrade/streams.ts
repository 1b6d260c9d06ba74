/** Before DSH 0.2 stores an upgraded log, it builds each reply anew from its stream, and compares the two. */
import { type JsonObject, asString, isList, isText, items, members, sameJson } from '../../json.ts'
import { fail } from '../../problem.ts'
import { type Demand, anything, both, by, given, having, is, listOf, only } from '../demands.ts'
import { Rule } from '../ids.ts'
import { count, integer, string, text } from '../values.ts'

/** A chunk of a stream, given what is demanded of a block and of its type. */
export function chunkOf(block: Demand, blockType: Demand, delta: Demand = anything): Demand {
  return by('type', {
    'block-start': having({ blockType }),
    'block-end': having({ block }),
    'text-delta': delta,
    'reasoning-delta': delta,
    'tool-call-delta': delta,
    usage: anything,
    finish: anything,
  })
}

export function streamOf(chunk: Demand): Demand {
  const run = (key: string, more = {}): Demand =>
    both(
      only({
        type: anything,
        time0: integer,
        index: count,
        dt: listOf(integer),
        [key]: listOf(string),
        ...more,
      }),
      given((record) => items(record.dt).length !== items(record[key]).length - 1 && WRONG_GAPS),
    )
  return listOf(
    by('type', {
      chunk: only({ type: anything, time: integer, chunk }),
      'text-chunks': run('texts'),
      'reasoning-chunks': run('texts'),
      'tool-call-chunks': run('args', { id: text, 'name?': text }),
    }),
  )
}

const WRONG_GAPS = having({ dt: is('a list of the gaps between its deltas', () => false) })

/**
 * The key under which a chunk that stands for a run keeps its deltas. They stay a list, because few ever need joining.
 * It is a symbol, so no stored chunk can have it.
 */
const RUN = Symbol('run')

/** A run of deltas as one chunk. Its `type` is that of a packed row, or of a record in a stream. */
export function runAsChunk(type: unknown, { index, id, name, texts, args }: JsonObject): JsonObject {
  return { type: asString(type).replace('chunks', 'delta'), index, id, name, [RUN]: texts ?? args }
}

export function chunksIn(stream: unknown): JsonObject[] {
  return items(stream)
    .map(members)
    .map((record) => (record.type === 'chunk' ? members(record.chunk) : runAsChunk(record.type, record)))
}

export function checkReplyAgainst(
  chunks: readonly JsonObject[],
  { message, usage, interrupted }: JsonObject,
): void {
  if (chunks.length === 0) return
  const { content, source } = members(message)
  const all = blocksFrom(chunks)
  const finish = chunks.findLast(({ type }) => type === 'finish') ?? {}
  // A reply that ran out of tokens loses its tool calls, which may be incomplete.
  const isKept = ({ type }: JsonObject): boolean =>
    members(finish.reason).kind !== 'max-tokens' || type !== 'tool-call'

  if (!sameJson(content, all.filter(interrupted === true ? isProse : isKept))) disagree('content')
  if (!sameJson(usage, chunks.findLast(({ type }) => type === 'usage')?.usage)) disagree('usage')
  if (!sameJson(members(source).replayState, replayStateOf(finish.replayState, all.map(isKept))))
    disagree('replay state')
}

function disagree(part: string): never {
  return fail(Rule.replyMatchesStream, `the ${part} of a reply differs from what its stream holds`)
}

function isProse({ type, text: prose }: JsonObject): boolean {
  return (type === 'text' || type === 'reasoning') && /\S/.test(asString(prose))
}

/** A provider's state has an entry for each block, or it is dropped. */
function replayStateOf(state: unknown, kept: readonly boolean[]): unknown {
  const { response, blocks } = members(state)
  if (blocks === undefined) return state
  if (!isList(blocks) || blocks.length !== kept.length) return undefined
  return kept.every(Boolean) ? state : { response, blocks: blocks.filter((_, index) => kept[index]) }
}

/** A block's end holds all of it. Only a block that has none is put together from its deltas. */
function blocksFrom(chunks: readonly JsonObject[]): JsonObject[] {
  const ofBlocks = chunks.filter(({ type }) => type !== 'usage' && type !== 'finish')
  return [...Map.groupBy(ofBlocks, ({ index }) => index)].map(([index, parts]) => {
    const end = parts.find(({ type }) => type === 'block-end')
    if (end) return members(end.block)
    const [first] = parts
    const type = first?.type === 'block-start' ? first.blockType : asString(first?.type).replace('-delta', '')
    const deltas = parts.filter(
      (part) => part.type !== 'block-start' && (part.type === 'tool-call-delta') === (type === 'tool-call'),
    )
    const whole = (key: string): string =>
      deltas
        .flatMap((delta) => (RUN in delta ? items(delta[RUN]) : [delta[key]]))
        .map(asString)
        .join('')
    if (type !== 'tool-call') return { type, text: whole('text') }
    const name = deltas.findLast((delta) => isText(delta.name))?.name ?? ''
    return {
      type,
      id: deltas.at(-1)?.id ?? `call-${JSON.stringify(index)}`,
      name,
      arguments: whole('argumentsDelta'),
    }
  })
}
