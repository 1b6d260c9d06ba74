/** DSH 0.1.2 added types of event to format v0 without a new version, which shuts out the releases before it. */
import { Rule } from '../../log/rules/ids.ts'
import type { Harm, Watch } from '../harm.ts'

const ADDED_TYPES = new Set([
  'model/selection',
  'subagent/model-selection-policy',
  'session-log-deepseek/delivery-accepted',
])

const watch: Watch = ({ version }, report) => {
  let isSaid = version > 0
  return {
    accept({ type, seq, ignorable }) {
      if (isSaid || ignorable || !ADDED_TYPES.has(type)) return
      isSaid = true
      const message = `DSH 0.1.1 and older refuse this log, since they do not know ${type} (seq ${seq}); use 0.1.2 or later`
      report({ rule: Rule.knownType, message, weight: 'note' })
    },
  }
}

/** It needs no remedy: every later DSH opens the log. */
export const newerEvent: Harm = { watch }
