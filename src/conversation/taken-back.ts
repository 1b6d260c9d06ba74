/** Which events of a log must not leave the machine. */
import type { Message } from '../log/events.ts'
import { members } from '../log/json.ts'
import type { EventOf, TypedEvent } from '../log/typed.ts'
import type { History } from '../recall/tree/history.ts'
import { countBelow } from '../recall/tree/spans.ts'

/** Work that can outlive its turn: the event that starts it, and the key that names it in its later events. */
const LASTING_WORK = [
  { prefix: 'job/', start: 'job/registered', key: 'jobId' },
  { prefix: 'tool-workflow/', start: 'tool-workflow/run-start', key: 'runId' },
]

/**
 * Whether the event is out of the conversation, holds something dropped, is a copy or other bookkeeping of ours, or repeats words that were
 * taken back. The answer can change: an undo puts events back, and a queued message may yet be withdrawn.
 */
export function isTakenBack(history: History, seq: number): boolean {
  const isHidden = (at: number): boolean => !history.visibility.isVisible(at)
  if (isHidden(seq)) return true
  const event = history.eventAt(seq)
  if (!event) return false
  switch (event.type) {
    case 'agent/inbox/spliced':
      return event.data.inserted.some((message) => isWithdrawn(history, message))
    case 'session/title':
    case 'session/title-llm-request':
      return event.data.messageSeqs.some(isHidden)
    case 'user/message':
    case 'tool/result':
      return holdsDropped(history, seq)
    case 'tool/ptc-dispatch':
    case 'tool/code-dispatch':
      return !history.visibility.drops.isUnused && holdsDropped(history, resultOver(history, event) ?? seq)
    default:
      return isHidden(startOfWork(history, event) ?? seq)
  }
}

/** Whether an output or an attachment is dropped from this message, or from the one that it is a version of. */
function holdsDropped({ visibility }: History, seq: number): boolean {
  return visibility.drops.ofMessage(visibility.extentOf(seq).first) !== undefined
}

/** The output of `run_code` is made of what the calls in its code returned. */
function resultOver(
  { events }: History,
  { seq, data }: EventOf<'tool/ptc-dispatch' | 'tool/code-dispatch'>,
): number | undefined {
  for (let index = countBelow(events, seq); index < events.length; index++) {
    const later = events[index]
    if (later?.type === 'tool/result' && later.data.message.source.callId === data.rootCallId)
      return later.seq
  }
  return undefined
}

/** Whether a person's queued message is neither in the conversation nor still waiting to join it. */
function isWithdrawn(history: History, { id, source }: Message): boolean {
  if (source.kind !== 'user') return false
  const seq = history.seqOfMessage(id)
  if (seq !== undefined) return isTakenBack(history, seq)
  return ![...history.fold.inbox.queues.values()].flat().some((waiting) => members(waiting).id === id)
}

/** A job's last event repeats its command, and may be logged long after the turn that ran it was recalled. */
function startOfWork({ events }: History, event: TypedEvent): number | undefined {
  const work = LASTING_WORK.find(({ prefix }) => event.type.startsWith(prefix))
  if (!work) return undefined
  const id = members(event.data)[work.key]
  for (let index = countBelow(events, event.seq); index >= 0; index--) {
    const earlier = events[index]
    if (earlier?.type === work.start && members(earlier.data)[work.key] === id) return earlier.seq
  }
  return undefined
}
