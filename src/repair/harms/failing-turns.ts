/** A provider that refuses something in the history refuses every later turn too, since each sends it again. */
import { asString, members } from '../../log/json.ts'
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Harm, Watch } from '../harm.ts'

const LEAST_FAILURES = 2

const watch: Watch = (_, report) => {
  let lastGoodTurn: number | undefined
  /** The newest turns, if they all failed in one way. The place is the end of the first. */
  let run: { error: string; count: number; seq: number; line: number } | undefined
  return {
    accept(event, change, line) {
      // A recall or a compaction may have taken the cause away.
      if (change?.kind === 'replace' && change.node.type !== 'system/message') run = undefined
      if (event.type !== 'turn/end') return
      const { turn, reason } = event.data
      if (reason?.kind === 'completed') [lastGoodTurn, run] = [turn, undefined]
      if (reason?.kind !== 'error') return
      const error = asString(members(reason.error).message)
      if (run && withoutIds(run.error) === withoutIds(error)) run.count++
      else run = { error, count: 1, seq: event.seq, line }
    },
    finish() {
      if (!run || run.count < LEAST_FAILURES) return
      const { error, count, seq, line } = run
      const good =
        lastGoodTurn === undefined ? 'no turn has ended well' : `the last good turn is turn ${lastGoodTurn}`
      const message = `the last ${count} turns all failed with ${show(error)}; ${good}`
      report({ rule: Rule.turnsSucceed, line, seq, message, endedFrom: seq })
    },
  }
}

/** An error often holds the id of its request, or a count that grows with each turn. */
function withoutIds(error: string): string {
  return error.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? '' : word))
}

/** It has no remedy: the cause may as well be a key, a quota or the network. */
export const failingTurns: Harm = { watch }
