import type { Message, SessionEvent } from '../log/events.ts'
import { isList, isObject, members } from '../log/json.ts'
import { toolCallsOf, toolResultOf } from '../log/messages.ts'
import { type Problem, show } from '../log/problem.ts'
import type { SurfaceChange, SurfaceNode } from '../surface-fold/surface.ts'

/** With nothing in it but white space. */
export function isBlank({ content }: Message): boolean {
  return content.every((item) => {
    const { type, text } = members(item)
    return type === 'text' && (typeof text !== 'string' || !/\S/.test(text))
  })
}

/** Whether every string in a JSON value can be sent as UTF-8. */
export function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed()
  if (isList(value)) return value.every(isWellFormed)
  if (isObject(value)) for (const key in value) if (!isWellFormed(value[key])) return false
  return true
}

const REFUSED = 'so a strict provider answers every request with 400'
const SURROGATE = `holds half of a surrogate pair, ${REFUSED}`

/** H3 to H5: what a provider refuses in the history as it stands. It remembers only the nodes at fault. */
export class RequestHarms {
  readonly #faults = new Map<number, Problem>()
  #ofHeader: Problem | undefined
  /** By call id: how many more calls than results the surface holds, and the newest node of either. */
  readonly #unpaired = new Map<string, { surplus: number; seq: number }>()
  #openStepSeq = Infinity

  accept({ type, seq, data }: SessionEvent, change: SurfaceChange | undefined, line: number): void {
    if (type === 'step/start') this.#openStepSeq = seq
    else if (type === 'step/end') this.#openStepSeq = Infinity
    else if (type === 'request/header') {
      const message = `the system prompt or a tool ${SURROGATE}`
      this.#ofHeader = isWellFormed(data)
        ? undefined
        : { rule: 'H4', severity: 'warning', line, seq, message }
    }
    if (!change || change.kind === 'project') return
    if (change.kind === 'replace') {
      for (const node of change.shadowed) {
        this.#faults.delete(node.seq)
        this.#pair(node, -1, seq)
      }
    }
    this.#pair(change.node, 1, seq)
    const fault = faultOf(change.node)
    if (fault) this.#faults.set(seq, { ...fault, severity: 'warning', line, seq })
  }

  finish(): Problem[] {
    // DSH answers the calls of a step that is still open when it resumes the session.
    const unpaired = [...this.#unpaired].filter(
      ([, { surplus, seq }]) => surplus < 0 || seq < this.#openStepSeq,
    )
    return [
      ...this.#faults.values(),
      ...(this.#ofHeader ? [this.#ofHeader] : []),
      ...unpaired.map(([id, { surplus, seq }]): Problem => {
        const [has, lacks] = surplus > 0 ? ['call', 'result'] : ['result', 'call']
        const message = `the model gets the tool ${has} ${show(id)} without its ${lacks}, ${REFUSED}; recall that turn`
        return { rule: 'H5', severity: 'warning', seq, message }
      }),
    ]
  }

  #pair({ type, message }: SurfaceNode, sign: number, seq: number): void {
    if (type === 'tool/result') this.#count(toolResultOf(message)?.callId ?? '', -sign, seq)
    else if (type === 'assistant/message')
      for (const { id } of toolCallsOf(message)) this.#count(id, sign, seq)
  }

  #count(id: string, amount: number, seq: number): void {
    const surplus = (this.#unpaired.get(id)?.surplus ?? 0) + amount
    if (surplus === 0) this.#unpaired.delete(id)
    else this.#unpaired.set(id, { surplus, seq })
  }
}

function faultOf({ type, message }: SurfaceNode): Pick<Problem, 'rule' | 'message'> | undefined {
  if (type === 'user/message' && isBlank(message))
    return { rule: 'H3', message: `the model gets an empty user message, ${REFUSED}` }
  return isWellFormed(message.content) ? undefined : { rule: 'H4', message: `a message ${SURROGATE}` }
}
