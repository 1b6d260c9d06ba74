/** From DSH 0.2, a turn's diff or plan can be open in the right sidebar, which remembers its tabs across reloads. */
import type { SessionEvent } from '../../../log/events.ts'
import { members } from '../../../log/json.ts'
import type { Observable } from '../state/store.ts'
import { isHidden } from '../state/views.ts'
import type { Sieved } from './feed.ts'
import type { Context, Dispose } from './types.ts'

interface Sidebar {
  tabsIn?(sessionId: string): readonly { readonly id: string; readonly contentId: string }[]
  closeIn(sessionId: string, tabId: string): void
}

/** Their addresses hold the seq of the turn's `workspace/changes`, and the id of the call that submitted the plan. */
const DIFF = /^dsh-resource:\/\/changes-review\/session\/[^/]+\/(\d+)\//
const PLAN = /^dsh-resource:\/\/plan\/[^/]+\/([^/]+)$/

export function closeHiddenTabs(ctx: Context, sessionId: string, sieved: Observable<Sieved>): Dispose {
  const showsHidden = (address: string): boolean => {
    const { view, loaded, shown } = sieved.getSnapshot()
    const seq = seqOfSubject(address, loaded)
    return seq !== undefined && isHidden(view, seq) && !shown.some((it) => it.seq === seq)
  }
  return sieved.subscribe(() => {
    const sidebar = ctx.get('sidebarRight') as Sidebar | undefined
    for (const tab of sidebar?.tabsIn?.(sessionId) ?? []) {
      if (showsHidden(tab.contentId)) sidebar?.closeIn(sessionId, tab.id)
    }
  })
}

function seqOfSubject(address: string, loaded: readonly SessionEvent[]): number | undefined {
  const [, seq] = DIFF.exec(address) ?? []
  if (seq !== undefined) return Number(seq)
  const [, encodedId] = PLAN.exec(address) ?? []
  if (encodedId === undefined) return undefined
  // The first call with an id is the original. Any later one is a copy.
  return loaded.find(({ data }) => {
    const { callId, subCallId } = members(data)
    return (callId ?? subCallId) === decodeURIComponent(encodedId)
  })?.seq
}
