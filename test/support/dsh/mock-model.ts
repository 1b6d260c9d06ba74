/** A scripted model on loopback that records every request, and is as strict as the strictest providers. */
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { type ModelRequest, readRequest } from './model-request.ts'
import { WIRES } from './wire.ts'

export interface Answer {
  readonly text?: string
  readonly reasoning?: string
  /** DSH 0.1 gets arguments that are a string as they are, so they need not be JSON. */
  readonly calls?: readonly { name: string; args: object | string; id?: string }[]
  /** Fail with this HTTP status. DSH gives up on a 400 and retries a 500. */
  readonly status?: number
  /** Keep the stream open, after any text, until this settles. */
  readonly until?: Promise<unknown>
}

type Reply = string | Answer
type Script = Reply | ((request: ModelRequest) => Reply)

/** A string stands for the chat requests whose last prompt holds it. */
type Match = string | ((request: ModelRequest) => boolean)

/** An answer that calls one tool. */
export const call = (name: string, args: object): Answer => ({ calls: [{ name, args }] })

const opening = (text: string) => text.slice(0, 40)

/** Each answer repeats words of the prompts, as a real model's would. That is what makes a leak show. */
export function echo({ kind, prompt, prompts }: ModelRequest): string {
  if (kind === 'chat') return `Reply to: ${opening(prompt)}`
  if (kind === 'compaction') return `Summary of: ${prompts.slice(0, -1).map(opening).join('; ')}`
  return `About ${opening(/"text":"([^"]*)/.exec(prompt)?.[1] ?? 'something')}`
}

export class MockModel {
  readonly requests: ModelRequest[] = []
  /** Answers whatever no script matches. */
  otherwise: (request: ModelRequest) => Reply = echo
  url = ''
  readonly contextWindow: number
  readonly #scripts: { matches: (request: ModelRequest) => boolean; steps: Script[] }[] = []
  readonly #server = createServer((request, response) => {
    // DSH may be killed halfway through a request.
    this.#serve(request, response).catch((error) => response.destroy(error))
  })

  constructor(contextWindow: number) {
    this.contextWindow = contextWindow
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${this.#server.address().port}`
  }

  stop() {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  /** Answers the next matching requests with these steps, one each. */
  on(match: Match, ...steps: Script[]) {
    const matches =
      typeof match === 'string' ? ({ kind, prompt }) => kind === 'chat' && prompt.includes(match) : match
    this.#scripts.push({ matches, steps })
  }

  /** Keeps the next matching request streaming until `release`. `reached` gives that request. */
  hold(match: Match, answer: Answer = {}) {
    const reached = Promise.withResolvers<ModelRequest>()
    const released = Promise.withResolvers<void>()
    this.on(match, (request) => {
      reached.resolve(request)
      return { text: echo(request), ...answer, until: released.promise }
    })
    return { reached: reached.promise, release: released.resolve }
  }

  /** The requests that were answered 400 for what they held. */
  get refused() {
    return this.requests.filter(({ fault }) => fault !== undefined)
  }

  async #serve(incoming, response) {
    const wire = WIRES.find(({ path }) => incoming.url.endsWith(path))
    // Refused a file upload, DSH sends its images inline.
    if (!wire) return fail(response, 404, 'no such endpoint')
    const body = await json(incoming)
    const request = readRequest(incoming.headers, body, wire.messagesOf(body), this.contextWindow)
    this.requests.push(request)
    if (request.fault) return fail(response, 400, request.fault)
    const answer = this.#answer(request)
    if (answer.status) return fail(response, answer.status, answer.text ?? 'scripted failure')
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
    for await (const event of wire.stream(answer, request.tokens)) response.write(event)
    response.end()
  }

  #answer(request: ModelRequest): Answer {
    const script = this.#scripts.find(({ matches, steps }) => steps.length > 0 && matches(request))
    const step = script?.steps.shift() ?? this.otherwise
    const reply = typeof step === 'function' ? step(request) : step
    return typeof reply === 'string' ? { text: reply } : reply
  }
}

function fail(response, status: number, message: string) {
  response.writeHead(status, { 'content-type': 'application/json' })
  response.end(
    JSON.stringify({ error: { message, type: status < 500 ? 'invalid_request_error' : 'api_error' } }),
  )
}
