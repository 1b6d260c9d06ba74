import { INTERRUPTED_ID_PREFIX } from '../../log/rules/closers.ts'
import { isOurs } from '../../recall/format/tombstone.ts'
import { Visibility } from '../../recall/tree/visibility.ts'
import { asStored } from '../../surface-fold/fold.ts'
import { type LoadObserver, type LoadedLog, loadLog } from '../../surface-fold/load.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import { type HomeOptions, type LocatedLog, locateLog, openLog } from '../home/locate.ts'
import { type Reading, isIncomplete } from '../read/reading.ts'

interface Salvage extends Pick<LoadedLog, 'header' | 'eventCount' | 'nodes'> {
  readonly reading: Reading
  /** It has seen the messages alone, which is enough to say which recalls are in force. */
  readonly visibility: Visibility
}

/**
 * The model's history just after event `at`. From a damaged log it reads as much as it can, and reports what was wrong.
 */
export async function salvageLog(
  name: string | LocatedLog,
  { at = Infinity, ...where }: HomeOptions & { readonly at?: number },
  observer?: LoadObserver,
): Promise<Salvage> {
  const log = await locateLog(name, where)
  const visibility = new Visibility()
  const { header, eventCount, nodes, ok, problems } = await loadLog(await openLog(log), {
    salvage: true,
    resume: true,
    at,
    observe: () => (event, change, line) => {
      const stored = asStored(event)
      if (stored.surfaceOp && event.seq <= at) visibility.addTyped(stored)
      observer?.(event, change, line)
    },
  })
  const reading = { log, ok, problems }
  // If the row of a summary is lost, the messages that it replaced stay on the surface, and a later tombstone's range
  // does not cover them. Recalled ones must still be left out.
  const kept = isIncomplete(reading) ? ofConversation(nodes, visibility) : nodes
  return { header, eventCount, nodes: kept, visibility, reading }
}

/** The result with which DSH closes a call after a crash stays or goes with that call, which may be a copy. */
function ofConversation(nodes: readonly SurfaceNode[], visibility: Visibility): SurfaceNode[] {
  let isKept = false
  return nodes.filter((node) => {
    if (!node.message.id.startsWith(INTERRUPTED_ID_PREFIX)) isKept = belongs(node, visibility)
    return isKept
  })
}

/** Whether the node is part of the current conversation. A copy is if its tombstone or its original is. */
function belongs({ seq, type, message }: SurfaceNode, visibility: Visibility): boolean {
  if (type === 'system/message' || isOurs(message)) return true
  return visibility.stands(seq) || visibility.stands(visibility.originalOf(seq))
}
