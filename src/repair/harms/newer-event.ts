/** DSH has changed what a format may hold without a new version, which shuts out the releases before the change. */
import type { SessionEvent, SessionHeader } from '../../log/events.ts'
import { NEWEST_VERSION } from '../../log/formats.ts'
import { members } from '../../log/json.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Harm, Sign, Watch } from '../harm.ts'

const RECEIPT = 'session-log-deepseek/delivery-accepted'
const ADDED_TO_V0 = new Set(['model/selection', 'subagent/model-selection-policy', RECEIPT])

function noteOn(header: SessionHeader, { type, seq, data, ignorable }: SessionEvent): Sign | undefined {
  if (header.version === 0 && !ignorable && ADDED_TO_V0.has(type)) {
    const message = `DSH 0.1.1 and older refuse this log, since they do not know ${type} (seq ${seq}); use 0.1.2 or later`
    return { rule: Rule.knownType, message, weight: 'note' }
  }
  if (type !== RECEIPT || !header.isSeeded || header.parentSession !== undefined) return undefined
  const { sessionId, sessionFormatVersion } = members(data)
  if (sessionId === header.id || sessionFormatVersion !== NEWEST_VERSION) return undefined
  const message = 'DSH 0.2.1-rc.3 and older refuse this branch, since it names no parent; use a later DSH'
  return { rule: Rule.uploadReceipt, message, weight: 'note' }
}

const watch: Watch = (header, report) => {
  let note: Sign | undefined
  return {
    accept(event) {
      note ??= noteOn(header, event)
    },
    finish() {
      if (note) report(note)
    },
  }
}

/** It needs no remedy: every later DSH opens the log. */
export const newerEvent: Harm = { watch }
