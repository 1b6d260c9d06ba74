/** A reply has to stand in a step. Plugins that edit replies have appended them between turns. */
import type { SessionEvent, SessionHeader } from '../../log/events.ts'
import { formatOf } from '../../log/formats.ts'
import { type JsonObject, asNumber, members } from '../../log/json.ts'
import { renumber } from '../../log/renumber.ts'
import { Rule } from '../../log/rules/ids.ts'
import type { Harm, Remedy, Watch } from '../harm.ts'

const NEEDS_STEP = /^(?:(?:assistant|system|developer)\/message|assistant\/(?:chunk|attempt)|tool\/call)$/

function needsStep(event: SessionEvent | undefined): boolean {
  if (!event) return false
  return NEEDS_STEP.test(event.type) || (event.type === 'tool/result' && event.surfaceOp === 'append')
}

const watch: Watch = (_, report) => {
  let open: JsonObject | undefined
  return {
    accept({ type, seq, data }, _change, line) {
      if (type !== 'step/start' && type !== 'step/end' && type !== 'assistant/message') return
      const { turn, step } = members(data)
      const fits =
        type === 'step/start' ? !open : open !== undefined && open.turn === turn && open.step === step
      if (type !== 'assistant/message') open = type === 'step/start' ? { turn, step } : undefined
      if (fits) return
      const message = `${type} does not fit the open step, so DSH's token meter fails and the session can never compact`
      report({ rule: Rule.meterStep, line, seq, message })
    },
  }
}

/** Gives each run of such events a turn of its own. That takes four new events, so later seqs move up. */
const mend: Remedy = ({ header, events }, note) => {
  const format = formatOf(header)
  const housed: SessionEvent[] = []
  const places: number[] = []
  let lastTurn = 0
  let isTurnOpen = false
  /** Set inside a turn that is being added. Its number is provisional: turns are counted afterwards. */
  let at: { turn: number; step: number } | undefined

  const add = (type: string, time: number, data: object): void =>
    void housed.push({ type, seq: housed.length, time, data })

  for (const event of events) {
    const { type, seq, time } = event
    const next = events[seq + 1]
    if (type === 'turn/start') lastTurn = asNumber(members(event.data).turn)
    if (type === 'turn/start' || type === 'turn/end') isTurnOpen = type === 'turn/start'
    const leadsStray = type === 'compaction/prune' && needsStep(next)
    if (!isTurnOpen && !at && (needsStep(event) || leadsStray)) {
      note({
        kind: 'stray-reply',
        seq,
        message: `put a turn around the stray ${type}; later seqs move up by 4`,
      })
      at = { turn: ++lastTurn, step: 1 }
      add('turn/start', time, { turn: at.turn })
      add('step/start', time, at)
    }

    places.push(housed.length)
    const moved = housed.length === seq ? event : renumber(event, (old) => places[old] ?? old, format)
    const stream = type === 'assistant/message' && !format.hasChunkEvents && { stream: [] }
    housed.push(at && !leadsStray ? { ...moved, data: { ...stream, ...members(moved.data), ...at } } : moved)

    if (at && !needsStep(next)) {
      add('step/end', time, at)
      add('turn/end', time, { turn: at.turn, reason: { kind: 'completed' } })
      at = undefined
    }
  }
  return { header: withSeed(header, housed, places), events: housed }
}

/** From v2 the marker moves by itself. Before, the header counts the seed, which ends where the marker stands. */
function withSeed(
  header: SessionHeader,
  housed: readonly SessionEvent[],
  places: readonly number[],
): SessionHeader {
  const { seedLength } = header
  return seedLength === undefined ? header : { ...header, seedLength: places[seedLength] ?? housed.length }
}

export const strayReply: Harm = { watch, mend }
