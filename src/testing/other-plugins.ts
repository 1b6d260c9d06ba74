/** What three other plugins write. Each takes the seq of a human message that is on the surface, itself or as a copy. */
import { isHuman } from '../builders/session.ts'
import { pluginSource } from '../log/formats.ts'
import { messageOf } from '../log/messages.ts'
import { originalId } from '../recall/format/tombstone.ts'
import type { SurfaceNode } from '../surface-fold/surface.ts'
import { type Writer, textBlocks } from './writer.ts'

/** dsh-rewind cuts from the message to the end. */
export function rewind(log: Writer, seq: number): void {
  const source = log.format.hasPluginKind ? pluginSource(log.format, 'dsh-rewind') : { kind: 'dsh-rewind' }
  log.replace(nodesFrom(log, seq), 'user/message', log.message('user', textBlocks('(empty message)'), source))
}

/** dsh-delete-turn cuts from the message up to the next prompt, and leaves what follows. */
export function deleteTurn(log: Writer, seq: number): void {
  const nodes = nodesFrom(log, seq)
  const end = nodes.findIndex((node, index) => index > 0 && endsTurn(node))
  const message = log.message('user', textBlocks('[deleted]'), pluginSource(log.format, 'dsh-delete-turn'))
  log.replace(end === -1 ? nodes : nodes.slice(0, end), 'user/message', message)
}

/** dsh-edit-turn puts another text in the message's place. */
export function edit(log: Writer, seq: number, text: string): void {
  const message = log.message('user', textBlocks(text), { kind: 'user', editedBy: 'dsh-edit-turn' })
  log.replace(nodesFrom(log, seq).slice(0, 1), 'user/message', message)
}

function nodesFrom(log: Writer, seq: number): SurfaceNode[] {
  const nodes = log.surface.toArray()
  const idAt = (at: number): string => originalId((log.events[at] && messageOf(log.events[at])?.id) ?? '')
  const index = nodes.findIndex((node) => isHuman(node) && idAt(node.origin) === idAt(seq))
  if (index === -1) throw new RangeError(`The message at seq ${seq} is no prompt on the surface.`)
  return nodes.slice(index)
}

/** The next prompt, or what stands in the place of one. */
function endsTurn(node: SurfaceNode): boolean {
  return isHuman(node) || (node.type === 'user/message' && node.seq !== node.origin)
}
