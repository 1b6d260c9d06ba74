import type { Message } from '../../log/events.ts'
import type { Notice } from '../../recall/tree/visibility.ts'
import { type SurfaceNode, deriveMessages } from '../../surface-fold/surface.ts'
import type { HomeOptions, LocatedLog } from '../home/locate.ts'
import type { Reading } from './reading.ts'
import { salvageLog } from '../mend/salvage.ts'

export interface ReplayOptions extends HomeOptions {
  /** Go back to just after this event. */
  readonly at?: number
}

/** A recall or an undo that is in force. `removed` and `restored` are human messages. */
export type Recall = Pick<Notice, 'seq' | 'time' | 'kind' | 'writer' | 'target' | 'removed' | 'restored'>

export interface Replay extends Reading {
  readonly format: number
  /** In the whole log, whatever `at` is. */
  readonly events: number
  readonly nodes: readonly SurfaceNode[]
  /** As DSH derives them, in the shapes of the log's own format. */
  readonly messages: readonly Message[]
  readonly recalls: readonly Recall[]
  /** For each node that is a copy, made by a recall or an undo, the seq of its original. */
  readonly originals: ReadonlyMap<number, number>
}

/** What the model sees. The log is streamed, and only what is still on the surface is kept. */
export async function replayLog(name: string | LocatedLog, options: ReplayOptions = {}): Promise<Replay> {
  const { header, eventCount, nodes, visibility, reading } = await salvageLog(name, options)
  const originals = nodes.map(({ seq }) => [seq, visibility.originalOf(seq)] as const)
  return {
    ...reading,
    originals: new Map(originals.filter(([seq, original]) => seq !== original)),
    format: header.version,
    events: eventCount,
    nodes,
    messages: deriveMessages({ nodes }),
    recalls: visibility.notices.map(({ seq, time, kind, writer, target, removed, restored }) => ({
      seq,
      time,
      kind,
      writer,
      target,
      removed,
      restored,
    })),
  }
}
