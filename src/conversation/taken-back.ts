/** Which events of a log must not leave the machine. */
import type { Message } from '../log/events.ts'
import { members } from '../log/json.ts'
import type { TypedEvent } from '../log/typed.ts'
import type { History } from '../recall/tree/history.ts'
import { countBelow } from '../recall/tree/spans.ts'
import { quotesHidden } from '../recall/tree/titles.ts'

/** Work that can outlive its turn: the event that starts it, and the key that names it in its later events. */
const LASTING_WORK = [
  { prefix: 'job/', start: 'job/registered', key: 'jobId' },
  { prefix: 'tool-workflow/', start: 'tool-workflow/run-start', key: 'runId' },
]

/**
 * Whether the event is out of the conversation, is a copy or other bookkeeping of ours, or holds words that were taken
 * back or dropped. The answer can change: an undo puts events back, and a queued message may yet be withdrawn.
 */
export function isTakenBack(history: History, seq: number): boolean {
  const { visibility, titles } = history
  const isHidden = (at: number): boolean => !visibility.isVisible(at)
  if (isHidden(seq)) return true
  const event = history.eventAt(seq)
  // Stream chunks, which a history does not keep, and failed attempts come before their reply, and hold its words.
  if (!event || event.type === 'assistant/attempt') {
    const end = nearest(
      history,
      seq,
      'after',
      ({ type }) => type === 'assistant/message' || type === 'step/end',
    )
    return isHidden(end ?? seq)
  }
  switch (event.type) {
    case 'agent/inbox/spliced':
      return event.data.inserted.some((message) => isWithdrawn(history, message, seq))
    case 'session/title':
      return quotesHidden(titles, event, visibility)
    case 'session/title-llm-request':
      return event.data.messageSeqs.some(isHidden)
    case 'compaction/summary':
      return visibility.summarisesChanged(seq + 1)
    case 'user/message':
    case 'tool/result':
      return holdsDropped(history, seq) || visibility.summarisesChanged(seq)
    case 'tool/ptc-dispatch':
    case 'tool/code-dispatch': {
      // The output of `run_code` is made of what the calls in its code returned.
      const isItsResult = ({ type, data }: TypedEvent): boolean =>
        type === 'tool/result' && data.message.source.callId === event.data.rootCallId
      return holdsDropped(history, nearest(history, seq, 'after', isItsResult) ?? seq)
    }
    default:
      return isHidden(startOfWork(history, event) ?? seq)
  }
}

/** Whether an output or an attachment is dropped from this message, or from the one that it is a version of. */
function holdsDropped({ visibility }: History, seq: number): boolean {
  return visibility.drops.ofMessage(visibility.extentOf(seq).first) !== undefined
}

/** Whether a person's queued message is neither in the conversation nor still waiting to join it. */
function isWithdrawn(history: History, { id, source }: Message, queuedAt: number): boolean {
  if (source.kind !== 'user') return false
  const seq = history.seqOfMessage(id)
  if (seq !== undefined) return isTakenBack(history, seq)
  // Up to DSH 0.1.2, a fork starts with an empty queue, whatever its seed says. Its marker looks like that of a
  // restart, after which a message may still be waiting. That one is withheld only until it is sent.
  if (!history.format.marksSeed && queuedAt < (history.latest('session/end-seed')?.seq ?? 0)) return true
  return ![...history.fold.inbox.queues.values()].flat().some((waiting) => members(waiting).id === id)
}

/** A job's last event repeats its command, and may be logged long after the turn that ran it was recalled. */
function startOfWork(history: History, event: TypedEvent): number | undefined {
  const work = LASTING_WORK.find(({ prefix }) => event.type.startsWith(prefix))
  if (!work) return undefined
  const id = members(event.data)[work.key]
  return nearest(
    history,
    event.seq,
    'before',
    ({ type, data }) => type === work.start && members(data)[work.key] === id,
  )
}

/** The seq of the nearest event that matches, from `seq` on in one direction. */
function nearest(
  { events }: History,
  seq: number,
  side: 'before' | 'after',
  matches: (event: TypedEvent) => boolean,
): number | undefined {
  const step = side === 'after' ? 1 : -1
  for (let index = countBelow(events, seq), event; (event = events[index]); index += step)
    if (matches(event)) return event.seq
  return undefined
}
