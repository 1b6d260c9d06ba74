import { type SessionEvent, type SessionHeader, isInheritedMarker } from '../../events.ts'
import { NEWEST_VERSION } from '../../formats.ts'
import { isCount, isList, isObject, isText, members } from '../../json.ts'
import { type Problem, fail, placeOf, problemIn, show } from '../../problem.ts'
import { type Demand, anything, both, by, given, having, need, oneOf, only } from '../demands.ts'
import { Rule } from '../ids.ts'
import { messageListKey, messageSlots, sourceOf } from '../slots.ts'
import { count, string } from '../values.ts'
import { Overlay } from './overlay.ts'

/** Every message names its producer, and upload receipts and subagent entries belong to this session. */
export class Ownership {
  /**
   * Problems that count only if the event is the session's own. DSH does not check what a fork inherited, and the
   * marker that ends the inherited events comes after them. So that marker empties this list.
   */
  unexcused: Problem[] = []
  readonly #header: SessionHeader
  #childIds: Overlay<unknown, true>

  constructor(header: SessionHeader, base?: Ownership) {
    this.#header = header
    this.#childIds = new Overlay(base && base.#childIds)
  }

  accept(event: SessionEvent, line: number | undefined): void {
    const { type, data } = event
    const listKey = messageListKey(type)
    if (listKey && isObject(data) && !isList(data[listKey])) {
      const spot = { path: ['data', listKey], fault: 'value', fallback: [] } as const
      fail(Rule.namedProducer, `${type} needs a list of messages in ${listKey}`, spot)
    }
    for (const slot of messageSlots(type, data)) {
      if (!isText(sourceOf(slot).kind)) fail(Rule.namedProducer, `${type} needs a message with a source kind`)
    }

    if (type === 'session-log-deepseek/delivery-accepted') this.#checkReceipt(event, line)
    else if (type === 'subagent/catalog') this.#checkChild(event, line)
    else if (isInheritedMarker(event)) {
      this.unexcused = []
      this.#childIds = new Overlay()
    }
  }

  #checkReceipt(event: SessionEvent, line: number | undefined): void {
    const { data, seq } = event
    const { version, id, parentSession, isSeeded, seedLength = 0 } = this.#header
    if (!isObject(data)) fail(Rule.uploadReceipt, 'the data of an upload receipt must be an object')
    const { sessionFormatVersion = 0, throughSeq, sessionId } = data
    if (!isCount(sessionFormatVersion)) fail(Rule.uploadReceipt, 'an upload receipt names no format version')
    if (sessionFormatVersion < version || sessionFormatVersion > NEWEST_VERSION) return
    // The upgrade from v1 to v2 lets a receipt for v2 through. The next step of the upgrade then checks it as one of
    // the log's own.
    if (sessionFormatVersion > Math.max(version, 2))
      fail(Rule.uploadReceipt, 'an upload receipt names a format that the log is upgraded to')
    if (!isCount(throughSeq) || throughSeq >= seq)
      fail(Rule.uploadReceipt, 'an upload receipt must cover earlier events')
    if (!isText(sessionId)) fail(Rule.uploadReceipt, 'an upload receipt names no session')
    if (sessionId === id) return

    const message = `an upload receipt names the other session ${show(sessionId)}`
    // After DSH 0.2.1-rc.3, a fork that the user made names no parent.
    const isFork = parentSession !== undefined || (version === NEWEST_VERSION && isSeeded)
    if (!isFork) fail(Rule.uploadReceipt, message)
    if (seq >= seedLength) this.#unlessInherited(event, line, () => fail(Rule.uploadReceipt, message))
  }

  #checkChild(event: SessionEvent, line: number | undefined): void {
    const { childId } = members(event.data)
    const isListed = this.#childIds.swap(childId, true)
    this.#unlessInherited(event, line, () => {
      need(Rule.subagentEntry, ENTRY, event)
      if (isListed) fail(Rule.subagentEntry, `subagent ${show(childId)} is listed twice`)
    })
  }

  #unlessInherited(event: SessionEvent, line: number | undefined, check: () => void): void {
    const problem = problemIn(check, placeOf(event, line))
    if (problem) this.unexcused.push(problem)
  }
}

const CHILD = { version: anything, childId: string, childCreatedAt: count, 'label?': string }
const LABELLED = by('mode', { continuable: having({ label: string }) }, anything)

/** DSH 0.2.1 knows the first three versions. Its later source has had two shapes of version 3. */
const ENTRY = both(
  given(({ version, kind }) => {
    if (version === 3 && kind === 'name') return having({ name: string, childId: string })
    return ENTRIES.get(version) ?? having({ version: oneOf(1, 0, 2, 3) })
  }),
  LABELLED,
)
const ENTRIES = new Map<unknown, Demand>([
  [0, only({ ...CHILD, mode: oneOf('one-shot', 'continuable') })],
  [1, only({ ...CHILD, mode: oneOf('unknown', 'one-shot', 'continuable') })],
  [2, only({ ...CHILD, mode: oneOf('external') })],
  [3, having({ ...CHILD, mode: oneOf('external', 'continuable'), name: string })],
])
