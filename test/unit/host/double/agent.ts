import { randomUUID } from 'node:crypto'
import { type Session, textMessage } from './session.ts'

export const ROUTE = { provider: 'mock', model: 'mock-1' }
const APPEND = { surfaceOp: 'append' }

/** DSH 0.2's agent loop, with a model that answers every prompt in one step. */
export class Agent {
  readonly session: Session
  readonly inbox = {
    nextStep: [],
    nextTurn: [],
    remove: (id: string) => {
      const index = this.inbox.nextTurn.findIndex((message) => message.id === id)
      return index >= 0 && this.#splice(index, 1)
    },
  }
  /** DSH is taking it down, though it is still in the registry. */
  isClosing = false
  #phase = 'idle'
  #activity: Promise<unknown> = Promise.resolve()
  #abort = () => {}
  /** Read once, as in DSH, so a turn that a plugin wrote would be numbered twice. */
  #turn: number

  constructor(session: Session) {
    this.session = session
    this.#turn = session.latest('turn/start')?.data.turn ?? 0
    // The inbox is a fold of the whole log, so a fork's starts with what waited at the cut.
    for (const { type, data } of session.snapshotEvents()) {
      if (type === 'agent/inbox/spliced')
        this.inbox.nextTurn.splice(data.start, data.removedCount, ...data.inserted)
    }
  }

  get id() {
    return this.session.id
  }

  get status() {
    return this.#phase === 'running' ? 'running' : 'idle'
  }

  cancel() {
    this.#abort()
  }

  async whenIdle() {
    await this.#activity.catch(() => {})
  }

  runMaintenance(job) {
    if (this.isClosing) throw Object.assign(new Error('the agent is closed'), { code: 'AGENT_CLOSED' })
    if (this.#phase !== 'idle') throw new Error('the agent already has active work')
    return this.#run('maintenance', job)
  }

  /** Leaves a message in the inbox, as a prompt sent during a turn that is then stopped. */
  queue(text: string, kind = 'user') {
    this.#splice(this.inbox.nextTurn.length, 0, textMessage('user', text, { kind }))
  }

  /** Runs a turn and gives what the model was sent, as JSON. With `hang`, only `cancel` ends it. */
  say(text: string, options = {}) {
    this.#splice(0, 0, textMessage('user', text, { kind: 'user' }))
    return this.runQueued(options)
  }

  /** As `say`, for the first prompt in the queue. */
  runQueued({ reply, hang = false } = {}) {
    const [prompt] = this.inbox.nextTurn
    reply ??= `Reply to: ${prompt.content[0].text}`
    return this.#run('running', async () => {
      const at = { turn: ++this.#turn, step: 1 }
      this.#open(at, prompt)
      const sent = JSON.stringify(this.session.deriveMessages())
      if (hang) await new Promise<void>((resolve) => (this.#abort = resolve))
      const message = textMessage('assistant', reply, { kind: 'model', ...ROUTE })
      if (!hang) this.session.append('assistant/message', { ...at, message, stream: [] }, APPEND)
      this.session.append('step/end', at)
      const reason = hang ? { kind: 'aborted', reason: { kind: 'user' } } : { kind: 'completed' }
      this.session.append('turn/end', { turn: at.turn, reason })
      return sent
    })
  }

  /** `/compact`: everything but the system head becomes one summary. */
  compact() {
    const { session } = this
    const [, ...messages] = session.deriveMessages()
    const seqOf = ({ id }) =>
      session.snapshotEvents().find(({ data }) => (data.message ?? data).id === id).seq
    const shadowedSeqs = messages.map(seqOf)
    const [start, end] = [shadowedSeqs[0], shadowedSeqs.at(-1)]
    const compactionId = randomUUID()
    const text = `Summary of: ${messages.map(({ content }) => content[0].text.slice(0, 20)).join('; ')}`
    const checkpoint = textMessage('user', text, { kind: 'compact-checkpoint', compactionId })
    const span = { shadowedRange: { start, end }, shadowedSeqs, shadowedTokenCount: 1 }
    const surfaceOp = { op: 'replace', startSeq: start, endSeq: end }
    session.append('compaction/start', { compactionId, turn: null })
    session.append('compaction/summary', { compactionId, summary: checkpoint.content, ...span, ...ROUTE })
    session.append('user/message', checkpoint, { surfaceOp, sourceEventSeqs: shadowedSeqs })
    session.append('compaction/end', { compactionId, turn: null })
  }

  #open(at, prompt) {
    const { session } = this
    const [{ text }] = prompt.content
    session.append('turn/start', { turn: at.turn })
    this.#splice(0, 1)
    session.append('step/start', at)
    if (at.turn === 1) {
      const message = textMessage('system', 'Be helpful.', { kind: 'system-prompt' })
      session.append('system/message', { ...at, message }, APPEND)
    }
    const { seq } = session.append('user/message', prompt, APPEND)
    if (at.turn > 1) return
    session.append('session/title', { title: text, messageSeqs: [seq], source: { kind: 'fallback' } })
    session.append('request/header', { header: { config: { ...ROUTE, maxTokens: 4000 } }, reason: 'initial' })
    session.append('request/context', { ...ROUTE, contextWindow: 20_000 })
  }

  #splice(start: number, removedCount: number, ...inserted) {
    this.session.append('agent/inbox/spliced', { target: 'next-turn', start, removedCount, inserted })
    return this.inbox.nextTurn.splice(start, removedCount, ...inserted).length > 0
  }

  #run(phase: string, job) {
    this.#phase = phase
    return (this.#activity = job().finally(() => (this.#phase = 'idle')))
  }
}
