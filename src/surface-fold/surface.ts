import type { Message } from '../log/events.ts'
import type { NodeRange } from '../log/formats.ts'
import type { JsonObject } from '../log/json.ts'

/** One entry of the model's history. */
export interface SurfaceNode {
  readonly seq: number
  readonly type: string
  /**
   * For an appended node, its own seq. A replacement takes the origin of the first node that it replaces. So origins
   * ascend along the surface, although seqs need not.
   */
  readonly origin: number
  /** As it stands now, with offloaded images marked. */
  readonly message: Message
  /** For a tool result, the event's data, which a rewrite has to repeat. */
  readonly data?: JsonObject
}

/**
 * What the model sees, in order. Invariants:
 * 1. A replacement puts one node in the place of one or more. Nothing is deleted outright, and no node returns.
 * 2. A system message that is node 0 stays node 0; only another system message may take its place.
 */
export interface Surface {
  /** The log's format version. */
  readonly version: number
  readonly nodes: readonly SurfaceNode[]
}

/** What the rules ask of a surface, however it is held. */
export interface SurfaceView {
  readonly first: SurfaceNode | undefined
  node(seq: number): SurfaceNode | undefined
  /** The nodes from one end of the range to the other; undefined unless both are nodes, in that order. */
  span(range: NodeRange): SurfaceNode[] | undefined
}

/** What one event does to the surface. It has passed the fold's rules, so applying it cannot fail. */
export type SurfaceChange =
  | { readonly kind: 'append'; readonly node: SurfaceNode }
  | { readonly kind: 'replace'; readonly node: SurfaceNode; readonly shadowed: readonly SurfaceNode[] }
  /** New versions of nodes that keep their seqs and places. */
  | { readonly kind: 'project'; readonly nodes: readonly SurfaceNode[] }

export function protectedHead({ first }: Pick<SurfaceView, 'first'>): SurfaceNode | undefined {
  return first?.type === 'system/message' ? first : undefined
}

/** An empty system, developer or assistant message is a node, but the model never gets it. An empty user message it does get. */
export function derivesMessage({ type, message }: SurfaceNode): boolean {
  return message.content.length > 0 || type === 'user/message' || type === 'tool/result'
}

/** The messages that DSH sends to the model, in the shapes of the log's own format. */
export function deriveMessages({ nodes }: Pick<Surface, 'nodes'>): Message[] {
  return nodes.filter(derivesMessage).map(({ message }) => message)
}
