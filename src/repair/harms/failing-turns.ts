/** A provider that refuses something in the history refuses every later turn too, since each sends it again. */
import { isReply } from '../../log/messages.ts'
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import { isCopy } from '../../recall/format/tombstone.ts'
import type { Harm, Watch } from '../harm.ts'
import { errorOf } from '../stuck/failure.ts'

const LEAST_FAILURES = 2

const watch: Watch = (_, report) => {
  /** The turns since the last reply, if they all failed in one way. The place is the end of the first. */
  let run: { error: string; count: number; seq: number; line: number } | undefined
  /** A recall, a drop or a compaction since the last failure may have taken the cause away. */
  let hasChanged = false
  return {
    accept(event, change, line) {
      if (change?.kind === 'replace') hasChanged = true
      if (isReply(event) && !isCopy(event)) run = undefined
      const error = errorOf(event)?.message
      if (error === undefined) return
      hasChanged = false
      if (run && withoutIds(run.error) === withoutIds(error)) run.count++
      else run = { error, count: 1, seq: event.seq, line }
    },
    finish() {
      if (!run || run.count < LEAST_FAILURES || hasChanged) return
      const { error, count, seq, line } = run
      report({
        rule: Rule.turnsSucceed,
        line,
        seq,
        message: `the last ${count} turns all failed with ${show(error)}`,
      })
    },
  }
}

/** An error often holds the id of its request, or a count that grows with each turn. */
function withoutIds(error: string): string {
  return error.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? '' : word))
}

/** It has no remedy: the cause may as well be a key, a quota or the network. `stuck/diagnose.ts` looks for it. */
export const failingTurns: Harm = { watch }
