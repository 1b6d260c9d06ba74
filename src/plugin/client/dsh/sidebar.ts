/** From DSH 0.2, a turn's diff, plan or summary can be open in the right sidebar, which remembers its tabs across reloads. */
import * as v from 'valibot'
import type { SessionEvent } from '../../../log/events.ts'
import { members } from '../../../log/json.ts'
import type { Observable } from '../state/store.ts'
import { isHidden } from '../state/views.ts'
import type { Sieved } from './feed.ts'
import { present, trySeam } from './seams.ts'
import type { Context, Dispose } from './types.ts'

interface Sidebar {
  tabsIn?(sessionId: string): unknown
  closeIn(sessionId: string, tabId: string): void
}

const TABS = v.array(v.object({ id: v.string(), contentId: v.string() }))

/** The address of a diff holds the seq of its `workspace/changes`, and that of a summary its `compaction/summary`. */
const BY_SEQ = /^dsh-resource:\/\/(?:changes-review\/session|compaction)\/[^/]+\/(\d+)(?:\/|$)/
/** The address of a plan holds the id of the call that submitted it. */
const PLAN = /^dsh-resource:\/\/plan\/[^/]+\/([^/]+)$/

export function closeHiddenTabs(ctx: Context, sessionId: string, sieved: Observable<Sieved>): Dispose {
  const showsHidden = (address: string): boolean => {
    const { view, loaded, shown } = sieved.getSnapshot()
    const seq = seqOfSubject(address, loaded)
    return seq !== undefined && isHidden(view, seq) && !shown.some((it) => it.seq === seq)
  }
  const close = (): void => {
    const sidebar = present(ctx.get('sidebarRight') as Sidebar | undefined)
    for (const tab of v.parse(TABS, present(sidebar.tabsIn?.(sessionId)))) {
      if (showsHidden(tab.contentId)) sidebar.closeIn(sessionId, tab.id)
    }
  }
  return sieved.subscribe(() => trySeam('sidebar', close))
}

function seqOfSubject(address: string, loaded: readonly SessionEvent[]): number | undefined {
  const [, seq] = BY_SEQ.exec(address) ?? []
  if (seq !== undefined) return Number(seq)
  const [, encodedId] = PLAN.exec(address) ?? []
  if (encodedId === undefined) return undefined
  // The first call with an id is the original. Any later one is a copy.
  return loaded.find(({ data }) => {
    const { callId, subCallId } = members(data)
    return (callId ?? subCallId) === decodeURIComponent(encodedId)
  })?.seq
}
