/** DSH 0.1.0 and 0.1.1 describe a subagent in version 2. The upgrade takes only version 3, which adds one optional key. */
import { members } from '../../log/json.ts'
import { withData } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const remedy: Remedy = ({ events, format }, note) =>
  events.map((event) => {
    const { type, seq } = event
    if (type !== 'subagent/descriptor' || format.version >= 3) return event
    // Version 1 knew only subagents that can be continued.
    const { version, mode = 'continuable' } = members(event.data)
    if (version !== 1 && version !== 2) return event
    note({ kind: 'descriptor', seq, message: `raise the subagent's descriptor from version ${version} to 3` })
    return withData(event, { version: 3, mode })
  })

export const oldDescriptor: Harm = { remedy }
