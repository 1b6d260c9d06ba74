import type { Block, Message, MessageSource } from '../log/events.ts'
import { textOf } from '../log/messages.ts'
import { type CompactOptions, compact, pruneResult } from './compaction.ts'
import { type Injected, type Sender, inject, setPlanMode, sourceOfPrompt } from './injected.ts'
import { FAILURE, ROUTE, type StepId, resultMessage, writeFailedAttempt, writeReply } from './replies.ts'
import { type PromptUpdate, writeRequestHeader, writeRuntimeContext, writeSystemPrompt } from './requests.ts'
import { type Tool, useOf } from './tools.ts'
import { type Writer, textBlocks } from './writer.ts'

const TITLE_LENGTH = 40

/** Text that is left out is a made-up word, such as `reply-12`. */
export interface TurnOptions {
  readonly images?: number
  readonly files?: number
  /** The slash command that submits the prompt, such as `plan`. */
  readonly command?: string
  /** Who sends the prompt, if no person does. Such a prompt has no attachments and no command. */
  readonly from?: Sender
  /** Plan mode is turned on or off before the turn. */
  readonly planMode?: boolean
  /** A message that DSH adds after the prompt. */
  readonly injected?: Injected
  /** The provider signs the reasoning of each reply, as Claude's does. */
  readonly signed?: boolean
  readonly promptUpdate?: PromptUpdate
  /** Failed attempts before the first reply. */
  readonly retries?: number
  /** A step for each entry. The tools of a list are called together. */
  readonly tools?: readonly (Tool | readonly Tool[])[]
  /** A second human message. It is typed during the first step and read in the last. */
  readonly steer?: string
  /** Before the last step, DSH prunes all tool results. */
  readonly prune?: boolean
  /** Before the last step, DSH compacts by itself. */
  readonly compact?: CompactOptions
  readonly reply?: string
  /** `open` leaves the log where a crash would: at the first tool call, or else before the reply. */
  readonly end?: 'completed' | 'stopped' | 'stopped-at-once' | 'failed' | 'open'
}

export interface LoopOptions {
  /** Characters to a stream delta; the default is 4. With 0, no stream is recorded. */
  readonly deltaLength?: number
  /** The default is 1,000,000 tokens. */
  readonly contextWindow?: number
}

const STOPPED = { kind: 'aborted', reason: { kind: 'user' } }
const REASONS = {
  completed: { kind: 'completed' },
  stopped: STOPPED,
  'stopped-at-once': STOPPED,
  failed: { kind: 'error', error: FAILURE },
}

/** Writes turns as DSH's agent loop does. */
export class Loop {
  readonly #log: Writer
  readonly #deltaLength: number
  readonly #contextWindow: number
  #lastTurn = 0
  #contextSeq = -1
  #unprunedSeqs: number[] = []

  constructor(log: Writer, { deltaLength = 4, contextWindow = 1_000_000 }: LoopOptions) {
    this.#log = log
    this.#deltaLength = deltaLength
    this.#contextWindow = contextWindow
    this.resume()
  }

  /** DSH reads the last turn's number only at a restart. It does not see a turn that a plugin appends by itself. */
  resume(): void {
    this.#lastTurn = this.#log.fold.turns.lastTurn
  }

  /** Takes over what the loop of the same log holds in memory. */
  continueFrom(other: Loop): void {
    this.#lastTurn = other.#lastTurn
    this.#contextSeq = other.#contextSeq
    this.#unprunedSeqs = [...other.#unprunedSeqs]
  }

  run(text: string, options: TurnOptions): void {
    const log = this.#log
    if (log.fold.turns.turn !== undefined) throw new Error('A turn is still open. Call restart() first.')
    const { steer, tools = [], end = 'completed' } = options
    const stepCount = Math.max(tools.length + 1, steer === undefined ? 1 : 2)
    if (options.planMode !== undefined) setPlanMode(log, options.planMode)
    const prompt = this.#submit(text, options)
    const turn = ++this.#lastTurn
    log.write('turn/start', { turn })
    this.#claim('next-turn')

    let steering: Message | undefined
    for (let step = 1; step <= stepCount; step++) {
      const at = { turn, step }
      const isLast = step === stepCount
      if (steering && isLast) this.#claim('next-step')
      if (isLast) this.#shrink(options)
      if (step === 1) this.#request(at, prompt, options)
      else this.#request(at, isLast ? steering : undefined, {})
      if (step === 1 && steer !== undefined) steering = this.#queue('next-step', textBlocks(steer))

      const calls = tools[step - 1]
      if (calls) this.#useTools(at, [calls].flat(), options)
      else this.#answer(at, isLast ? options : { signed: options.signed })
      if (end === 'open' && (calls || isLast)) return
      log.write('step/end', at)
    }
    if (end !== 'open') log.write('turn/end', { turn, reason: REASONS[end] })
  }

  #submit(text: string, { command: name, images = 0, files = 0, from }: TurnOptions): Message {
    const log = this.#log
    if (from)
      return this.#queue('next-turn', textBlocks(text), sourceOfPrompt(log, from, log.word('objective')))
    const content = [...textBlocks(text), ...this.#attach('image', images), ...this.#attach('file', files)]
    if (name === undefined) return this.#queue('next-turn', content)
    const commandId = `cmd_${log.nextSeq}`
    log.write('command/run', { commandId, name, args: ` ${text}`, source: { kind: 'user' } })
    const message = this.#queue('next-turn', content)
    log.write('command/done', { commandId, kind: 'success' })
    return message
  }

  #queue(target: string, content: readonly Block[], source: MessageSource = { kind: 'user' }): Message {
    const message = this.#log.message('user', content, source)
    this.#log.write('agent/inbox/spliced', { target, start: 0, inserted: [message] })
    return message
  }

  #claim(target: string): void {
    this.#log.write('agent/inbox/spliced', { target, start: 0, removedCount: 1, inserted: [] })
  }

  #shrink(options: TurnOptions): void {
    if (options.prune) for (const seq of this.#unprunedSeqs.splice(0)) pruneResult(this.#log, seq)
    if (options.compact) compact(this.#log, options.compact)
  }

  #request(
    at: StepId,
    input: Message | undefined,
    { promptUpdate, injected, retries = 0 }: TurnOptions,
  ): void {
    const log = this.#log
    log.write('step/start', at)
    writeSystemPrompt(log, at, promptUpdate)
    const inputSeq = input && log.say('user/message', input)
    if (!log.surface.node(this.#contextSeq)) this.#contextSeq = writeRuntimeContext(log)
    if (injected) inject(log, injected)
    if (input?.source.kind === 'user' && log.latestSeq('session/title') === -1) {
      const title = textOf(input.content).slice(0, TITLE_LENGTH).toWellFormed()
      log.write('session/title', { title, messageSeqs: [inputSeq], source: { kind: 'fallback' } })
    }
    writeRequestHeader(log, at, promptUpdate)
    if (log.latestSeq('request/context') === -1) {
      log.write('request/context', { ...ROUTE, contextWindow: this.#contextWindow })
    }
    const chain = { retryId: `retry_${log.nextSeq}`, ...at }
    const policy = { provider: ROUTE.provider, mode: 'normal', policyKey: 'normal', maxRetries: retries }
    for (let retry = 1; retry <= retries; retry++) {
      writeFailedAttempt(log, at)
      log.write('llm/retry', { ...chain, ...policy, retry, delayMs: 1, failure: FAILURE })
      log.write('llm/retry-started', { ...chain, retry })
    }
  }

  #answer(at: StepId, { reply, signed, end = 'completed' }: TurnOptions): void {
    const log = this.#log
    if (end === 'failed') writeFailedAttempt(log, at)
    if (end !== 'completed' && end !== 'stopped') return
    const content = [
      { type: 'reasoning' as const, text: log.word('thought') },
      ...textBlocks(reply ?? log.word('reply')),
    ]
    writeReply(log, at, { content, deltaLength: this.#deltaLength, interrupted: end === 'stopped', signed })
  }

  #useTools(at: StepId, tools: readonly Tool[], { signed, end }: TurnOptions): void {
    const log = this.#log
    const calls = tools.map((tool, index) => {
      const { name, input, run } = useOf(log, tool)
      return {
        tool,
        run,
        id: `call_${log.nextSeq}_${index}`,
        call: { name, arguments: JSON.stringify(input) },
      }
    })
    const content: Block[] = calls.map(({ id, call }) => ({ type: 'tool-call', id, ...call }))
    if (signed) content.unshift({ type: 'reasoning', text: log.word('thought') })
    writeReply(log, at, { content, deltaLength: this.#deltaLength, signed })
    for (const { tool, run, id: callId, call } of calls) {
      const callSeq = log.write('tool/call', { ...at, callId, ...call })
      if (end === 'open') return
      const meta = run?.()
      const { output = log.word('output'), images = 0, isError = false } = tool
      const result = { callId, isError, content: [...textBlocks(output), ...this.#attach('image', images)] }
      const message = resultMessage(log.format, `m${log.nextSeq}`, result)
      this.#unprunedSeqs.push(log.say('tool/result', { ...at, message, ...(meta && { meta }) }, [callSeq]))
    }
  }

  #attach(type: 'image' | 'file', count: number): Block[] {
    const facts = type === 'image' ? { mediaType: 'image/png', width: 1, height: 1 } : { name: 'notes.txt' }
    return Array.from({ length: count }, (_, index) => {
      const digest = `${this.#log.nextSeq}${type === 'image' ? 'a' : 'f'}${index}`.padStart(64, '0')
      return { type, attachment: { attachmentId: `sha256:${digest}`, bytes: 68, ...facts } }
    })
  }
}
