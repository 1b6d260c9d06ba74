/** The three ways in which DSH makes the model's history smaller. Each does nothing if it finds nothing to do. */
import { toolResultOf } from '../log/messages.ts'
import { estimateNodes } from '../recall/format/tokens.ts'
import { pruneEvent } from '../recall/format/tombstone.ts'
import { isImage } from '../surface-fold/offload.ts'
import { type SurfaceNode, protectedHead } from '../surface-fold/surface.ts'
import { ROUTE, resultMessage } from './replies.ts'
import { type Writer, madeUpWords, textBlocks } from './writer.ts'

const MOST_SUMMARY_WORDS = 200

export interface CompactOptions {
  /** How many of the newest nodes stay; more, if a tool result needs its call. The default is 0. */
  readonly keep?: number
  /** By default the summary repeats the made-up words that it swallows, so that a test can see a leak. */
  readonly summary?: string
}

/** Inside a turn this is automatic compaction; between turns it is `/compact`. */
export function compact(log: Writer, { keep = 0, summary }: CompactOptions): void {
  const nodes = compactable(log, keep)
  if (nodes.length === 0) return
  if (log.fold.turns.turn !== undefined) {
    writeCompaction(log, nodes, summary, {})
    return
  }
  const commandId = `cmd_${log.nextSeq}`
  log.write('command/run', { commandId, name: 'compact', args: '', source: { kind: 'user' } })
  const sourceEventSeq = writeCompaction(log, nodes, summary, { sourceCommandId: commandId })
  log.write('command/done', { commandId, kind: 'success', text: 'Compacted', sourceEventSeq })
}

/** Shortens the tool result at `seq`, if it is still a node. Legal only inside a turn. */
export function pruneResult(log: Writer, seq: number): void {
  const node = log.surface.node(seq)
  const result = node && toolResultOf(node.message)
  if (!node || !result) return
  log.write('compaction/prune', pruneEvent([seq], estimateNodes([node])).data)
  const content = [...textBlocks(log.word('pruned')), ...result.content.filter(isImage)]
  const message = resultMessage(log.format, node.message.id, { ...result, content })
  log.replace([node], 'tool/result', { ...node.data, message })
}

/** Offloads the oldest `count` images that the model still gets. The early formats have no such event. */
export function offload(log: Writer, count: number): void {
  if (!log.format.knownTypes.has('image/offload')) return
  const targets = []
  for (const { seq, message } of log.surface.toArray()) {
    const imageIndexes = message.content
      .filter(isImage)
      .flatMap(({ offloaded }, index) => (offloaded ? [] : index))
      .slice(0, count)
    count -= imageIndexes.length
    if (imageIndexes.length > 0) targets.push({ seq, imageIndexes })
  }
  if (targets.length > 0) log.write('image/offload', { targets })
}

function compactable(log: Writer, keep: number): SurfaceNode[] {
  const nodes = log.surface.toArray().slice(protectedHead(log.surface) ? 1 : 0)
  let end = Math.max(0, nodes.length - keep)
  while (nodes[end]?.type === 'tool/result') end--
  const covered = nodes.slice(0, end)
  // A summary must be smaller than what it covers, so DSH never makes one of marks and notes alone.
  return covered.some(
    ({ message: { source } }) => source.kind === 'user' || source.kind === 'model' || source.compactionId,
  )
    ? covered
    : []
}

/** Gives the seq of the `compaction/summary`. */
function writeCompaction(log: Writer, nodes: SurfaceNode[], text: string | undefined, cause: object): number {
  const ids = { compactionId: `compaction_${log.nextSeq}`, ...cause }
  const turn = log.fold.turns.turn ?? null
  const start = log.write('compaction/start', { ...ids, turn })
  const summary = textBlocks(text ?? [log.word('summary'), ...wordsIn(nodes)].join(' '))
  const shadowed = pruneEvent(
    nodes.map(({ seq }) => seq),
    estimateNodes(nodes),
  ).data as object
  const seq = log.write('compaction/summary', { ...ids, summary, ...shadowed, ...ROUTE })
  const kind = log.format.hasPluginKind
    ? { kind: 'plugin', plugin: 'compact' }
    : { kind: 'compact-checkpoint' }
  log.replace(nodes, 'user/message', log.message('user', summary, { ...kind, ...ids }), [start, seq])
  log.write('compaction/end', { ...ids, turn })
  return seq
}

function wordsIn(nodes: readonly SurfaceNode[]): string[] {
  const words = madeUpWords(nodes.map(({ message }) => message))
  return [...new Set(words)].slice(-MOST_SUMMARY_WORDS)
}
