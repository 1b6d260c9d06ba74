/** What plugins write between turns, in the shape that the story's format demands. Each only returns the events. */
import type { EventDraft, Message, MessageSource } from '../log/events.ts'
import { formatOf, pluginSource, replaceOp } from '../log/formats.ts'
import { estimateNodes } from '../recall/format/tokens.ts'
import { pruneEvent, rangeOf } from '../recall/format/tombstone.ts'
import type { SurfaceNode } from '../surface-fold/surface.ts'
import type { Story } from './story.ts'
import { textBlocks } from './writer.ts'

export interface Note {
  /** The name of the plugin that writes it. */
  readonly plugin: string
  readonly text: string
}

export interface Cut extends Note {
  /** The first of the story's `nodes` to go. */
  readonly from: SurfaceNode
  /** The last one; by default the newest. */
  readonly to?: SurfaceNode
}

export interface Edit {
  /** One of the story's `prompts`. */
  readonly prompt: SurfaceNode
  readonly text: string
}

/** A message for the model, at the end of its history. */
export function note(story: Story, { plugin, text }: Note): EventDraft[] {
  const data = message(story, text, pluginSource(formatOf(story.header), plugin))
  return [{ type: 'user/message', data, surfaceOp: 'append' }]
}

/** One message in the place of a stretch of the model's history. */
export function cut(story: Story, { plugin, text, from, to }: Cut): EventDraft[] {
  const source = pluginSource(formatOf(story.header), plugin)
  return replace(story, stretch(story, from, to), message(story, text, source))
}

/** A new text for a human message. Its attachments stay. */
export function edit(story: Story, { prompt, text }: Edit): EventDraft[] {
  const edited = message(story, text, { kind: 'user' })
  const content = [...edited.content, ...prompt.message.content.filter(({ type }) => type !== 'text')]
  return replace(story, stretch(story, prompt, prompt), { ...edited, content })
}

function message({ events }: Story, text: string, source: MessageSource): Message {
  return { id: `m${events.length}`, role: 'user', content: textBlocks(text), source }
}

function stretch({ nodes }: Story, from: SurfaceNode, to = nodes.at(-1) ?? from): SurfaceNode[] {
  const [start = -1, end = -1] = [from, to].map((node) => nodes.findIndex(({ seq }) => seq === node.seq))
  if (start === -1 || end < start)
    throw new RangeError(`Seqs ${from.seq} to ${to.seq} are no stretch of the story's nodes.`)
  return nodes.slice(start, end + 1)
}

/** The first event keeps DSH's context meter right. */
function replace({ header }: Story, nodes: readonly SurfaceNode[], data: Message): EventDraft[] {
  const seqs = nodes.map(({ seq }) => seq)
  const surfaceOp = replaceOp(formatOf(header), rangeOf(seqs))
  return [
    pruneEvent(seqs, estimateNodes(nodes)),
    { type: 'user/message', data, surfaceOp, sourceEventSeqs: seqs },
  ]
}
