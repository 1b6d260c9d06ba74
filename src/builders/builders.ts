/** What plugins write between turns, in the shape that the session's format demands. Each only returns the events. */
import type { EventDraft, Message, MessageSource } from '../log/events.ts'
import { formatOf, pluginSource, replaceOp } from '../log/formats.ts'
import { estimateNodes } from '../recall/format/tokens.ts'
import { pruneEvent, rangeOf } from '../recall/format/tombstone.ts'
import type { SurfaceNode } from '../surface-fold/surface.ts'
import type { SessionView } from './session.ts'

export interface Note {
  /** The name of the plugin that writes it. */
  readonly plugin: string
  readonly text: string
}

export interface Cut extends Note {
  /** The first of the session's `nodes` to go. */
  readonly from: SurfaceNode
  /** The last one; by default the newest. */
  readonly to?: SurfaceNode
}

export interface Edit {
  /** One of the session's `prompts`. */
  readonly prompt: SurfaceNode
  readonly text: string
}

/** A message for the model, at the end of its history. */
export function note(session: SessionView, { plugin, text }: Note): EventDraft[] {
  const data = message(session, text, pluginSource(formatOf(session.header), plugin))
  return [{ type: 'user/message', data, surfaceOp: 'append' }]
}

/** One message in the place of a stretch of the model's history. */
export function cut(session: SessionView, { plugin, text, from, to }: Cut): EventDraft[] {
  const source = pluginSource(formatOf(session.header), plugin)
  return replace(session, stretch(session, from, to), message(session, text, source))
}

/** A new text for a human message. Its attachments stay. */
export function edit(session: SessionView, { prompt, text }: Edit): EventDraft[] {
  const edited = message(session, text, { kind: 'user' })
  const content = [...edited.content, ...prompt.message.content.filter(({ type }) => type !== 'text')]
  return replace(session, stretch(session, prompt, prompt), { ...edited, content })
}

function message({ events }: SessionView, text: string, source: MessageSource): Message {
  return { id: `m${events.length}`, role: 'user', content: [{ type: 'text', text }], source }
}

function stretch({ nodes }: SessionView, from: SurfaceNode, to = nodes.at(-1) ?? from): SurfaceNode[] {
  const [start = -1, end = -1] = [from, to].map((node) => nodes.findIndex(({ seq }) => seq === node.seq))
  if (start === -1 || end < start)
    throw new RangeError(`Seqs ${from.seq} to ${to.seq} are no stretch of the session's nodes.`)
  return nodes.slice(start, end + 1)
}

/** The first event keeps DSH's context meter right. */
function replace({ header }: SessionView, nodes: readonly SurfaceNode[], data: Message): EventDraft[] {
  const seqs = nodes.map(({ seq }) => seq)
  const surfaceOp = replaceOp(formatOf(header), rangeOf(seqs))
  return [
    pruneEvent(seqs, estimateNodes(nodes)),
    { type: 'user/message', data, surfaceOp, sourceEventSeqs: seqs },
  ]
}
