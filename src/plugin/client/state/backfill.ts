import { useEffect, useRef } from 'react'
import { isDialogue } from '../../../log/messages.ts'
import type { Visibility } from '../../../recall/visibility.ts'
import type { SessionProps, Sessions } from '../dsh/types.ts'
import type { Tail } from './tail.ts'

/** Half of what DSH loads at a time. */
const ENOUGH_MESSAGES = 25

/** DSH counts recalled messages towards a page of history, so a page can be all but empty. This loads more. */
export function useBackfill(sessions: Sessions, { sessionId, useSession }: SessionProps, tail: Tail): void {
  const canLoad = useSession(({ hasMore, loadingOlder }) => hasMore && !loadingOlder)
  const firstSeq = tail.events[0]?.seq
  const isWanted = canLoad && isShort(tail)
  const triedAt = useRef<number>()
  useEffect(() => {
    // A load that failed leaves the first seq as it was, and is left to DSH's own button.
    if (!isWanted || triedAt.current === firstSeq) return
    triedAt.current = firstSeq
    void sessions.binding(sessionId)?.session.loadOlder()
  }, [sessions, sessionId, isWanted, firstSeq])
}

function isShort({ events, seen, notices }: Tail): boolean {
  const [first] = events
  if (first === undefined || notices.size === 0) return false
  // A notice can count and show only the turns that are loaded.
  if ([...notices.keys()].some((seq) => reachOf(seq, seen) < first.seq)) return true
  const messages = events.filter((event) => isDialogue(event) && seen.isVisible(event.seq))
  return messages.length < ENOUGH_MESSAGES
}

/** An undo reaches as far back as the recall that it undoes. */
function reachOf(seq: number, seen: Visibility): number {
  const target = seen.replacements.get(seq)?.target
  return target === undefined || target >= seq ? seq : reachOf(target, seen)
}
