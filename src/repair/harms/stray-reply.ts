/** A reply has to stand in a step, and a step in a turn. Plugins that edit replies have appended them between turns. */
import type { SessionEvent } from '../../log/events.ts'
import { Rule } from '../../log/rules/ids.ts'
import { Turns } from '../../log/rules/turns.ts'
import { added } from '../edits.ts'
import type { Harm, Remedy, Watch } from '../harm.ts'

const watch: Watch = (_, report) => {
  const open = new Turns()
  let stepTurn: number | undefined
  return {
    accept(event, _change, line) {
      const { type, seq } = event
      if (type !== 'step/start' && type !== 'step/end' && type !== 'assistant/message') return
      const { turn, step } = event.data
      const fits = type === 'step/start' ? open.step === undefined : turn === stepTurn && step === open.step
      if (type === 'step/start') stepTurn = turn
      if (type !== 'assistant/message') open.accept(event)
      if (fits) return
      const message = `${type} does not fit the open step, so DSH's token meter fails and the session can never compact`
      report({ rule: Rule.meterStep, line, seq, message })
    },
  }
}

const IN_STEP = /^(?:(?:assistant|system|developer)\/message|assistant\/(?:chunk|attempt)|tool\/call)$/

function needOf(events: readonly SessionEvent[], seq: number): 'step' | 'turn' | undefined {
  const { type = '', surfaceOp } = events[seq] ?? {}
  // A price has to stay directly before its replacement.
  if (type === 'compaction/prune' && events[seq + 1]?.surfaceOp) return needOf(events, seq + 1)
  if (type === 'tool/result') return surfaceOp === 'append' ? 'step' : 'turn'
  return IN_STEP.test(type) ? 'step' : type === 'step/start' ? 'turn' : undefined
}

/**
 * Starts the turn or step that a stray event lacks. It is ended after the last of the stray events in a row, unless the
 * log has an end for it already.
 */
const remedy: Remedy = ({ events }, note) => {
  const open = new Turns()
  const fixed: SessionEvent[] = []
  const push = (event: SessionEvent): void => void (open.accept(event), fixed.push(event))
  const endsLater = (frame: RegExp, from: number): boolean => {
    let seq = from + 1
    while (seq < events.length && !frame.test(events[seq]?.type ?? '')) seq++
    return events[seq]?.type.endsWith('/end') === true
  }
  let endsTurn = false
  let endsStep = false

  for (const event of events) {
    const { type, seq } = event
    const add = (type: string, data: object): void => push(added({ type, data }, event))
    const need = needOf(events, seq)
    const lacksTurn = need !== undefined && open.turn === undefined
    const lacksStep = need === 'step' && open.step === undefined
    if (lacksTurn || lacksStep) {
      const message = `put a ${lacksTurn ? 'turn' : 'step'} around the stray ${type}; later seqs move up`
      note({ kind: 'stray-reply', seq, message })
    }
    if (lacksTurn) {
      add('turn/start', { turn: open.lastTurn + 1 })
      endsTurn = !endsLater(/^turn\//, seq)
    }
    if (lacksStep) {
      add('step/start', { turn: open.turn, step: open.lastStep + 1 })
      endsStep = !endsLater(/^(?:turn|step)\//, seq)
    }
    push(event)
    if (!(endsStep || endsTurn) || open.calls.size > 0 || needOf(events, seq + 1) === 'step') continue
    if (endsStep && open.step !== undefined) add('step/end', { turn: open.turn, step: open.step })
    endsStep = false
    if (!endsTurn || open.step !== undefined || needOf(events, seq + 1)) continue
    add('turn/end', { turn: open.turn, reason: { kind: 'completed' } })
    endsTurn = false
  }
  return fixed
}

export const strayReply: Harm = { watch, remedy }
