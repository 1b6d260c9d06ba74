/**
 * Turns must count 1, 2, 3, and so must the steps of each. When a plugin opens a turn itself, DSH's agent does not
 * learn of it, and uses the same number again.
 */
import type { SessionEvent } from '../../log/events.ts'
import { replacedRange } from '../../log/formats.ts'
import { type JsonObject, asNumber, members } from '../../log/json.ts'
import { show } from '../../log/problem.ts'
import { Turns } from '../../log/rules/turns.ts'
import { withData } from '../edits.ts'
import type { Harm, Remedy } from '../harm.ts'

const IN_STEP = /^(?:step\/end|(?:assistant|system|developer)\/|tool\/(?:call|result)$|llm\/retry$)/

const remedy: Remedy = ({ events, format }, note) => {
  const open = new Turns()
  const counted: SessionEvent[] = []
  /** An event that names a turn means the latest one that started under that number. */
  const turnNumbers = new Map<unknown, number>()
  let saidLast = ''

  const numbersOf = (event: SessionEvent, { turn }: JsonObject): JsonObject => {
    const { type } = event
    if (type === 'turn/start') return { turn: open.lastTurn + 1 }
    if (type === 'step/start') return { turn: open.turn, step: open.lastStep + 1 }
    if (type === 'turn/end') return { turn: open.turn }
    if (type === 'compaction/start') return { turn: open.turn ?? null }
    if (type === 'compaction/end' && open.compaction) return { turn: open.compaction.start.turn }
    // A rewritten tool result has to repeat the numbers of the one that it replaces.
    const replaced = type === 'tool/result' ? counted[replacedRange(event)?.start ?? -1] : undefined
    if (replaced) return { turn: members(replaced.data).turn, step: members(replaced.data).step }
    if (IN_STEP.test(type) || type === 'llm/retry-started') return { turn: open.turn, step: open.lastStep }
    return { turn: format.knownTypes.has(type) ? turnNumbers.get(turn) : undefined }
  }

  for (const found of events) {
    const { type, seq } = found
    const data = members(found.data)
    const numbers = numbersOf(found, data)
    const { turn, step = data.step } = numbers
    if (type === 'turn/start') turnNumbers.set(data.turn, open.lastTurn + 1)
    const fits = turn === undefined || (turn === data.turn && step === data.step)
    // A run of events that are all out by the same amount is one fix.
    const offset = `${asNumber(turn) - asNumber(data.turn)} ${step !== data.step && asNumber(step)}`
    if (!fits && offset !== saidLast) {
      saidLast = offset
      const [name, old, wanted] = step === data.step ? ['turn', data.turn, turn] : ['step', data.step, step]
      note({
        kind: 'turn-numbers',
        seq,
        message: `make ${name} ${show(old)} ${name} ${show(wanted)}, and count on from there`,
      })
    }
    const event = fits ? found : withData(found, numbers)
    counted.push(event)
    open.accept(event)
  }
  return counted
}

export const turnNumbers: Harm = { remedy }
