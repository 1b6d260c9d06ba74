/**
 * DSH 0.2 (format v4) as a plugin sees it, modelled on the source of 0.1.7-rc.2 and later. It stores logs as
 * bytes and reopens them through the whole load path, which is where a bad tombstone shows.
 */
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { onTestFinished } from 'vitest'
import { encodeLog } from '../../../../src/log/codec/encode.ts'
import { apply } from '../../../../src/plugin/host/index.ts'
import { loadLog } from '../../../../src/surface-fold/load.ts'
import { rawRequest } from '../../../support/raw-request.ts'
import { Agent } from './agent.ts'
import { Session } from './session.ts'

export const SIGNED_IN = { cookie: 'dsh=owner' }

const remoteError = (code: string) => Object.assign(new Error(code), { code })
const estimateMessage = ({ content }) => Math.ceil(JSON.stringify(content).length / 4)

/** Boots a host with the plugin. `replaced` swaps its services; `undefined` takes one away. */
export async function bootHost(replaced = {}) {
  const host = new Host(replaced)
  await host.listen()
  onTestFinished(() => host.close())
  return host
}

class Host {
  readonly services
  readonly routes = new Map()
  readonly listeners = new Set()
  /** Ids of the sessions whose lock another process holds. */
  readonly locked = new Set<string>()
  url = ''
  readonly #agents = new Map<string, Agent>()
  readonly #disk = new Map<string, Buffer>()
  readonly #disposers = []
  readonly #server = createServer((request, response) => {
    const handler = this.routes.get(`exact ${request.url}`) ?? this.routes.get('prefix /recall')
    return handler ? handler(request, response) : response.writeHead(404).end()
  })

  constructor(replaced) {
    this.services = { ...this.#shippedServices(), ...replaced }
    const ctx = {
      get: (name) => this.services[name],
      inject: (names, plugin) => names.every(ctx.get) && plugin(ctx),
      effect: (start) => this.#disposers.push(start()),
      on: (name, listener) => ctx.effect(() => hold(this.listeners, { name, listener })),
    }
    apply(ctx)
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${this.#server.address().port}`
  }

  unloadPlugin() {
    for (const dispose of this.#disposers.splice(0)) dispose()
  }

  close() {
    this.#server.close()
  }

  post(path: string, body: unknown, headers = SIGNED_IN) {
    return rawRequest(this.url + path, { headers, body: JSON.stringify(body) })
  }

  /** The body that names the human message with this text. */
  target({ session }: Agent, text: string) {
    const { data } = session.snapshotEvents().find(({ data }) => data.content?.[0].text === text)
    return { sessionId: session.id, messageId: data.id }
  }

  recall(agent: Agent, text: string, options = {}) {
    return this.post('/recall', { ...this.target(agent, text), ...options })
  }

  async conversation(...prompts: string[]) {
    const agent = await this.#publish(new Session(newHeader()))
    for (const prompt of prompts) await agent.say(prompt)
    this.#save(agent.session)
    return agent
  }

  /**
   * Copies the parent through seq `atSeq`. The default is its last `turn/end`, as for `subagent_fork`.
   * After 0.2.1-rc.3, the header of a user's fork has no `parentSession`.
   */
  async fork(parentSession: string, header = {}, atSeq?: number) {
    const events = await this.#inspect(parentSession)
    const seed = events.slice(0, (atSeq ?? events.findLastIndex(({ type }) => type === 'turn/end')) + 1)
    const marker = {
      type: 'session/end-seed',
      seq: seed.length,
      time: seed.at(-1).time,
      data: { inherited: true },
    }
    return this.#publish(
      new Session(newHeader({ isSeeded: true, parentSession, ...header }), [...seed, marker]),
    )
  }

  /** Forgets all that has not been flushed. */
  crash() {
    this.#agents.clear()
  }

  /** Flushes a session, drops it, and resumes it from its bytes. */
  reopen({ session }: Agent) {
    this.#save(session)
    return this.resume(session.id)
  }

  async resume(id: string) {
    const { header, events } = await this.#load(id)
    const session = new Session(header, events)
    session.append('session/end-seed', {})
    return this.#publish(session)
  }

  #shippedServices() {
    const resolve = async (id: string) => {
      if (!this.#agents.has(id) && !this.#disk.has(id)) throw remoteError('session/not-found')
      if (this.locked.has(id)) throw remoteError('session/writer-held')
      const agent = this.#agents.get(id) ?? (await this.resume(id))
      if (agent.session.header.origin === 'subagent') throw remoteError('session/agent-busy')
      return agent
    }
    const measure = (session: Session) => {
      const surfaceTokens = session
        .deriveMessages()
        .reduce((sum, message) => sum + estimateMessage(message), 0)
      return { surfaceTokens, totalTokens: surfaceTokens + 1000 }
    }
    const register = ({ kind, path, handler }) => {
      const seat = `${kind} ${path}`
      if (this.routes.has(seat)) throw new Error(`duplicate ${seat}`)
      this.routes.set(seat, handler)
      return () => this.routes.delete(seat)
    }
    const admit = ({ headers }) => {
      if (headers.origin) return { rejection: 403 }
      return headers.cookie
        ? { peer: { principal: { kind: headers.cookie.slice('dsh='.length) } } }
        : { rejection: 401 }
    }
    return {
      agents: { list: () => [...this.#agents.values()] },
      connection: { admit, fetch: {}, trustedHosts: [] },
      sessionController: { inspect: async (id) => ({ events: await this.#inspect(id) }) },
      sessions: { get: (id) => this.#agents.get(id)?.session, flush: async (session) => this.#save(session) },
      sessionTitle: { get: (session) => session.latest('session/title')?.data, refresh: async () => {} },
      tokenMeter: { estimateMessage, measure },
      typert: { lookups: { get: () => ({ resolve }) } },
      webServer: { register },
    }
  }

  /** Listeners of `agent/created` are awaited in turn, while the agent holds back its input. */
  async #publish(session: Session) {
    const agent = new Agent(session)
    const listening = (name) => [...this.listeners].filter((entry) => entry.name === name)
    session.publish = (event) =>
      listening('session/event').forEach(({ listener }) => listener(session, event))
    this.#agents.set(agent.id, agent)
    await agent.runMaintenance(async () => {
      for (const { listener } of listening('agent/created')) await listener({ agent })
    })
    return agent
  }

  #save(session: Session) {
    const { eventsRead } = session
    this.#disk.set(session.id, encodeLog(session.header, session.snapshotEvents(), 'zstd'))
    session.eventsRead = eventsRead
    return true
  }

  async #inspect(id: string) {
    return this.#agents.get(id)?.session.snapshotEvents() ?? (await this.#load(id)).events
  }

  async #load(id: string) {
    const events = []
    const { header, problems } = await loadLog(this.#disk.get(id), {
      observe: () => (event) => events.push(event),
    })
    if (problems.length > 0) throw new Error(`${problems[0].rule}: ${problems[0].message}`)
    return { header, events }
  }
}

function newHeader(fields = {}) {
  return {
    version: 4,
    id: randomUUID(),
    createdAt: Date.now(),
    cwd: '/project',
    isSeeded: false,
    delegationDepth: 0,
    ...fields,
  }
}

function hold(set: Set<unknown>, entry: unknown) {
  set.add(entry)
  return () => set.delete(entry)
}
