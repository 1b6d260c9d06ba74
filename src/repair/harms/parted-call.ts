/**
 * DSH checks that each tool call has a result somewhere in the log. A provider checks that in the request, and a
 * plugin's cut can remove one of the two from there.
 */
import { toolCallsOf, toolResultOf } from '../../log/messages.ts'
import { show } from '../../log/problem.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { SurfaceNode } from '../../surface-fold/surface.ts'
import type { Harm, Watch } from '../harm.ts'
import { REFUSED } from '../request.ts'

const watch: Watch = (_, report) => {
  /** By call id: how many more calls than results the surface holds, and the newest node of either. */
  const unpaired = new Map<string, { surplus: number; seq: number; endedFrom: number }>()
  let openStepSeq = Infinity

  const count = (id: string, amount: number, seq: number, endedFrom: number): void => {
    const surplus = (unpaired.get(id)?.surplus ?? 0) + amount
    if (surplus === 0) unpaired.delete(id)
    else unpaired.set(id, { surplus, seq, endedFrom })
  }
  const pair = ({ type, message, origin }: SurfaceNode, sign: number, seq: number): void => {
    if (type === 'tool/result') count(toolResultOf(message)?.callId ?? '', -sign, seq, origin)
    else if (type === 'assistant/message')
      for (const { id } of toolCallsOf(message)) count(id, sign, seq, origin)
  }
  return {
    accept({ type, seq }, change) {
      if (type === 'step/start' || type === 'step/end') openStepSeq = type === 'step/start' ? seq : Infinity
      if (change?.kind === 'replace') for (const node of change.shadowed) pair(node, -1, seq)
      if (change && change.kind !== 'project') pair(change.node, 1, seq)
    },
    finish() {
      for (const [id, { surplus, seq, endedFrom }] of unpaired) {
        // DSH answers the calls of a step that is still open when it resumes the session.
        if (surplus > 0 && seq > openStepSeq) continue
        const [has, lacks] = surplus > 0 ? ['call', 'result'] : ['result', 'call']
        const message = `the model gets the tool ${has} ${show(id)} without its ${lacks}, ${REFUSED}`
        report({ rule: Rule.pairedCalls, seq, message, endedFrom })
      }
    },
  }
}

/** It has no remedy, because that would have to remove a message, or bring back one that was cut. */
export const partedCall: Harm = { watch }
