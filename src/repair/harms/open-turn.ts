/** DSH closes what a crash left open at the end of a log. In the middle, DSH 0.2 refuses it. */
import type { SessionEvent } from '../../log/events.ts'
import { members } from '../../log/json.ts'
import { show } from '../../log/problem.ts'
import { closers } from '../../log/rules/closers.ts'
import { Rule } from '../../log/rules/ids.ts'
import { Turns } from '../../log/rules/turns.ts'
import { added, cleared, seqsBreaking } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const OF_CALLS = /^(?:assistant\/message|tool\/)/
const OF_TURN = /^(?:turn|step|assistant|tool|request|llm|system|developer)\//

/** Adds the events that DSH itself would, directly after the last event of what they close. */
const remedy: Remedy = (log, note) => {
  const { events, format } = log
  const open = new Turns()
  const closersAfter = new Map<number, SessionEvent[]>()
  let lastOfCalls = 0
  let lastOfTurn = 0

  /** The upgrade ends some turns by itself, and those need no repair. */
  const isRefused = (seq: number): boolean =>
    format.version >= 4 || seqsBreaking(log, Rule.turnClosed, Rule.turnStart).has(seq)
  const lacks = ({ type, seq }: SessionEvent, closer: SessionEvent): boolean => {
    if (closer.type === 'turn/end')
      return type === 'turn/start' && (open.step !== undefined || isRefused(seq))
    return closer.type === 'tool/result' || type !== 'step/end'
  }

  const fixed = events.map((event) => {
    const { type, seq } = event
    if (
      (type === 'turn/end' && open.turn === undefined) ||
      (type === 'step/end' && open.step === undefined)
    ) {
      note({ kind: 'turn-frame', seq, message: `clear the ${type}, which ends nothing` })
      return cleared(event)
    }
    const isFrame = type.startsWith('turn/') || type.startsWith('step/')
    for (const closer of isFrame ? closers(open, lastOfCalls + 1, 0, format) : []) {
      if (!lacks(event, closer)) continue
      const after = closer.type === 'tool/result' ? lastOfCalls : lastOfTurn
      closersAfter.set(after, [...(closersAfter.get(after) ?? []), added(closer, events[after] ?? event)])
      note({ seq: after, ...describe(closer) })
    }
    if (OF_CALLS.test(type)) lastOfCalls = seq
    const isPrompt = type === 'user/message' && event.surfaceOp === 'append' && open.step !== undefined
    if (isPrompt || OF_TURN.test(type) || typeof members(event.data).turn === 'number') lastOfTurn = seq
    open.accept(event)
    return event
  })
  return fixed.flatMap((event) => [event, ...(closersAfter.get(event.seq) ?? [])])
}

function describe({ type, data }: SessionEvent): { kind: string; message: string } {
  if (type !== 'tool/result')
    return { kind: 'open-turn', message: `add the missing ${type}; later seqs move up` }
  const { callId } = members(members(members(data).message).source)
  const message = `answer tool call ${show(callId)} with DSH's error for an interrupted call; later seqs move up`
  return { kind: 'missing-result', message }
}

export const openTurn: Harm = { remedy }
