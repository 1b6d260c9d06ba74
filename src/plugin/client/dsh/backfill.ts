import * as v from 'valibot'
import { isDialogue } from '../../../log/messages.ts'
import type { Observable } from '../state/store.ts'
import { isHidden } from '../state/views.ts'
import type { Sieved } from './feed.ts'
import { awaitSeam } from './seams.ts'
import type { Dispose, Session } from './types.ts'

/** Half of what DSH loads at a time. */
const ENOUGH_MESSAGES = 25

/** DSH counts hidden messages towards a page of history, so a page can be all but empty. This loads more. */
export function backfill(session: Session, sieved: Observable<Sieved>): Dispose {
  let judged: Sieved | undefined
  const check = (): void => {
    const { openState, hasMore, loadingOlder } = session.getSnapshot()
    // The first window comes a moment before the session is open, and until then DSH ignores a request for more.
    if (openState !== 'open') return
    // A load that failed leaves the window as it was, and is left to DSH's own button.
    if (!hasMore || loadingOlder || judged === sieved.getSnapshot()) return
    judged = sieved.getSnapshot()
    if (isShort(judged)) void awaitSeam('olderEvents', () => session.loadOlder())
  }
  const disposers = [
    v.parse(v.function(), session.subscribe(check)),
    // The feed notifies us while DSH is still updating the window, so check once that is done.
    sieved.subscribe(() => queueMicrotask(check)),
  ]
  check()
  return () => disposers.forEach((dispose) => dispose())
}

function isShort({ view, loaded, shown }: Sieved): boolean {
  const [first] = loaded
  if (first === undefined) return false
  // The next page might be hidden whole, and "Load earlier" would then seem to do nothing.
  if (isHidden(view, first.seq)) return true
  return view.hidden.some(({ to }) => to > first.seq) && shown.filter(isDialogue).length < ENOUGH_MESSAGES
}
