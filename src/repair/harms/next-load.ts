/** What DSH's store lets through, but its meters, its agent or its upgrade do not. */
import type { SessionEvent } from '../../log/events.ts'
import { NEWEST_VERSION } from '../../log/formats.ts'
import { members, sameJson } from '../../log/json.ts'
import { Rule } from '../../log/rules/ids.ts'
import { UpgradeCheck } from '../../log/rules/upgrade.ts'
import { Inbox } from '../../recall/queue.ts'
import type { Harm, Watch } from '../harm.ts'

const NO_UPGRADE = 'DSH 0.2 will refuse to upgrade this log'

const watch: Watch = (header, report) => {
  const upgrade = header.version < NEWEST_VERSION ? new UpgradeCheck(header) : undefined
  const inbox = new Inbox(header)
  let price: SessionEvent | undefined
  const checkPrice = ({ type, seq, data }: SessionEvent, seqs: number[], line: number): void => {
    const { shadowedRange, shadowedSeqs } = members(data)
    const { start, end } = members(shadowedRange)
    if (start !== seqs[0] || end !== seqs.at(-1)) {
      const message = `${type} names another range than the next event replaces, so DSH's context meter fails`
      report({ rule: Rule.priceRange, line, seq, message })
    } else if (upgrade && !sameJson(shadowedSeqs, seqs)) {
      const message = `${NO_UPGRADE}: the shadowedSeqs of ${type} are not the nodes in its range`
      report({ rule: Rule.shadowedSpan, line, seq, message })
    }
  }
  return {
    accept(event, change, line) {
      const { type, seq } = event
      upgrade?.accept(event, line)
      const misfit = inbox.accept(event)
      if (misfit) {
        const message = `${type} ${misfit}, so DSH's agent fails when the session is resumed`
        report({ rule: Rule.inboxSplice, line, seq, message })
      }
      if (price && change?.kind === 'replace')
        checkPrice(
          price,
          change.shadowed.map(({ seq }) => seq),
          line - 1,
        )
      price = type === 'compaction/prune' || type === 'compaction/summary' ? event : undefined
    },
    finish: () =>
      upgrade
        ?.finish()
        .forEach((problem) => report({ ...problem, message: `${NO_UPGRADE}: ${problem.message}` })),
  }
}

export const nextLoad: Harm = { watch }
