/**
 * When DSH 0.2 upgrades a session, it writes a list of the session's subagents into it. A subagent whose log DSH
 * refuses at that moment is listed as "unknown", and stays so after that log is repaired.
 */
import type { SessionEvent } from '../../log/events.ts'
import { asString, isText, members } from '../../log/json.ts'
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { withData } from '../edits.ts'
import type { Harm, Remedy, Watch } from '../harm.ts'

/** The id of the subagent, if this event lists one as unknown. */
export function forgottenIn({ type, data }: SessionEvent): string | undefined {
  if (type !== 'subagent/catalog') return undefined
  const { mode, childId } = members(data)
  return mode === 'unknown' ? asString(childId) : undefined
}

const watch: Watch = (_, report) => ({
  accept(event, _change, line) {
    const id = forgottenIn(event)
    if (id === undefined) return
    const message = `DSH could not read the subagent ${show(id)} when it upgraded this log, and still lists it as unsupported`
    report({ rule: Rule.knownSubagent, line, seq: event.seq, message })
  },
})

const remedy: Remedy = ({ events, around }, note) =>
  events.map((event) => {
    const id = forgottenIn(event)
    const descriptor = id === undefined ? undefined : around.subagents?.get(id)
    if (!descriptor) return event
    const { mode = 'continuable', label } = descriptor
    if (mode !== 'one-shot' && !(mode === 'continuable' && isText(label))) return event
    note({
      kind: 'subagent',
      seq: event.seq,
      message: `list the subagent ${show(id)} as its own log describes it`,
    })
    return withData(event, { mode, ...(isText(label) && { label }) })
  })

export const forgottenSubagent: Harm = { watch, remedy }
