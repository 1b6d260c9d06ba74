import { type SessionEvent, type SessionHeader, isInheritedMarker } from '../events.ts'
import { type JsonObject, isCount, isList, isObject, isText, members } from '../json.ts'
import { LogError, type Place, fail, show } from '../problem.ts'
import { messageListKey, messageSlots, sourceOf } from './slots.ts'
import { Rule } from './ids.ts'

/**
 * R1 to R3: every message names its producer, and upload receipts and subagent entries belong to this session.
 * What a fork inherited is its parent's business, and only a later marker shows that an event was inherited.
 */
export class Ownership {
  readonly #header: SessionHeader
  readonly #childIds = new Set<unknown>()
  #unlessInherited: LogError | undefined

  constructor(header: SessionHeader) {
    this.#header = header
  }

  accept(event: SessionEvent, line?: number): void {
    const { type, data, seq } = event
    const listKey = messageListKey(type)
    if (listKey && isObject(data) && !isList(data[listKey]))
      fail(Rule.namedProducer, `${type} needs a list of messages in ${listKey}`)
    for (const slot of messageSlots(type, data)) {
      if (!isText(sourceOf(slot).kind)) fail(Rule.namedProducer, `${type} needs a message with a source kind`)
    }

    if (type === 'session-log-deepseek/delivery-accepted') this.#checkReceipt(data, { seq, line })
    else if (type === 'subagent/catalog') this.#checkChild(members(data), { seq, line })
    else if (isInheritedMarker(event)) {
      this.#unlessInherited = undefined
      this.#childIds.clear()
    }
  }

  finish(): void {
    if (this.#unlessInherited) throw this.#unlessInherited
  }

  #checkReceipt(data: unknown, place: Place & { seq: number }): void {
    if (!isObject(data)) fail(Rule.uploadReceipt, 'the data of an upload receipt must be an object')
    const { sessionFormatVersion = 0, throughSeq, sessionId } = data
    if (!isCount(sessionFormatVersion)) fail(Rule.uploadReceipt, 'an upload receipt names no format version')
    if (sessionFormatVersion !== this.#header.version) return
    if (!isCount(throughSeq) || throughSeq >= place.seq)
      fail(Rule.uploadReceipt, 'an upload receipt must cover earlier events')
    if (!isText(sessionId)) fail(Rule.uploadReceipt, 'an upload receipt names no session')
    if (sessionId === this.#header.id) return

    const error = new LogError(
      Rule.uploadReceipt,
      `an upload receipt names the other session ${show(sessionId)}`,
      place,
    )
    if (this.#header.parentSession === undefined) throw error
    this.#unlessInherited ??= error
  }

  #checkChild(entry: JsonObject, place: Place): void {
    const { childId } = entry
    if (!isChildEntry(entry) && !isNameEntry(entry)) {
      this.#unlessInherited ??= new LogError(
        Rule.subagentEntry,
        'a subagent/catalog entry is malformed or of an unknown version',
        place,
      )
    } else if (this.#childIds.has(childId)) {
      this.#unlessInherited ??= new LogError(
        Rule.subagentEntry,
        `subagent ${show(childId)} is listed twice`,
        place,
      )
    }
    this.#childIds.add(childId)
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
