import { type SessionEvent, type SessionHeader, isInheritedMarker } from '../events.ts'
import { NEWEST_VERSION } from '../formats.ts'
import { type JsonObject, isCount, isList, isObject, isText, members } from '../json.ts'
import { type Problem, fail, placeOf, show } from '../problem.ts'
import { Rule } from './ids.ts'
import { Overlay } from './overlay.ts'
import { messageListKey, messageSlots, sourceOf } from './slots.ts'

/** Every message names its producer, and upload receipts and subagent entries belong to this session. */
export class Ownership {
  /** What a fork inherited is its parent's business, and only a later marker shows that an event was inherited. */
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
    const { version, id, parentSession, seedLength = 0 } = this.#header
    if (!isObject(data)) fail(Rule.uploadReceipt, 'the data of an upload receipt must be an object')
    const { sessionFormatVersion = 0, throughSeq, sessionId } = data
    if (!isCount(sessionFormatVersion)) fail(Rule.uploadReceipt, 'an upload receipt names no format version')
    if (sessionFormatVersion === version + 1 && version < NEWEST_VERSION)
      fail(Rule.uploadReceipt, 'an upload receipt names the format that the log is upgraded to')
    if (sessionFormatVersion !== version) return
    if (!isCount(throughSeq) || throughSeq >= seq)
      fail(Rule.uploadReceipt, 'an upload receipt must cover earlier events')
    if (!isText(sessionId)) fail(Rule.uploadReceipt, 'an upload receipt names no session')
    if (sessionId === id) return

    const message = `an upload receipt names the other session ${show(sessionId)}`
    if (parentSession === undefined) fail(Rule.uploadReceipt, message)
    if (seq >= seedLength) this.#unlessInherited(Rule.uploadReceipt, message, event, line)
  }

  #checkChild(event: SessionEvent, line: number | undefined): void {
    const entry = members(event.data)
    const isListed = this.#childIds.swap(entry.childId, true)
    if (!isChildEntry(entry) && !isNameEntry(entry))
      this.#unlessInherited(
        Rule.subagentEntry,
        'a subagent/catalog entry is malformed or of an unknown version',
        event,
        line,
      )
    else if (isListed)
      this.#unlessInherited(
        Rule.subagentEntry,
        `subagent ${show(entry.childId)} is listed twice`,
        event,
        line,
      )
  }

  #unlessInherited(rule: string, message: string, event: SessionEvent, line: number | undefined): void {
    this.unexcused.push({ rule, severity: 'error', ...placeOf(event, line), message })
  }
}

const MODES_BY_VERSION = new Map<unknown, readonly unknown[]>([
  [0, ['continuable', 'one-shot']],
  [1, ['continuable', 'one-shot', 'unknown']],
  [2, ['external']],
  [3, ['continuable', 'external']],
])

function isChildEntry({ version, childId, childCreatedAt, mode, label, name }: JsonObject): boolean {
  const hasLabel = typeof label === 'string' || (label === undefined && mode !== 'continuable')
  const hasMode = MODES_BY_VERSION.get(version)?.includes(mode) ?? false
  const hasName = version !== 3 || typeof name === 'string'
  return hasMode && hasLabel && hasName && typeof childId === 'string' && isCount(childCreatedAt)
}

/** DSH's source has had two shapes of version 3: a child with a name, and this bare name of a descendant. */
function isNameEntry({ version, kind, name, childId }: JsonObject): boolean {
  return version === 3 && kind === 'name' && typeof name === 'string' && typeof childId === 'string'
}
