/** A real DSH in a scratch folder, whose only model is a mock on loopback. */
import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { cp, mkdir, mkdtemp, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Conversation } from './conversation.ts'
import { DSH_BIN, PATH } from './install.ts'
import { MockModel } from './mock-model.ts'
import { until } from './until.ts'

export interface DshOptions {
  /** A home to start from a copy of. Without one, DSH has no plugin. */
  readonly template?: string
  /** In tokens. DSH compacts at 80% of it, and an empty conversation takes about 8,500. */
  readonly contextWindow?: number
  /** More rows for the home's `cordis.patch.yml`. */
  readonly patch?: readonly object[]
  /** Runs once, before the first boot, when `home` and `project` exist. */
  readonly beforeBoot?: (dsh: Dsh) => Promise<unknown>
}

const OUTBOUND_ROWS = ['session-telemetry-otel', 'web-search-deepseek', 'llm-pi-ai']

export class Dsh {
  readonly model: MockModel
  /** `$DSH_HOME`. */
  home = ''
  /** The folder that the agent works in. */
  project = ''
  url = ''
  workspaceId = ''
  /** All that DSH has printed since it last started. */
  output = ''
  readonly #options: DshOptions
  #scratch = ''
  #process: ChildProcess | undefined

  constructor(options: DshOptions = {}) {
    this.#options = { contextWindow: 100_000, ...options }
    this.model = new MockModel(this.#options.contextWindow)
  }

  /** Boots DSH. After a `stop`, it comes back with the same home and port. */
  async start() {
    if (!this.#scratch) await this.#furnish()
    const port = this.url ? new URL(this.url).port : '0'
    const child = spawn(DSH_BIN, ['web', '--no-open', '--port', port], {
      cwd: this.project,
      env: this.#env(),
    })
    this.#process = child
    this.output = ''
    child.on('error', (error) => (this.output += error.message))
    for (const pipe of [child.stdout, child.stderr]) pipe.on('data', (bytes) => (this.output += bytes))
    this.url = await until('DSH to print its URL', () => {
      if (hasExited(child)) throw new Error(`DSH did not boot:\n${this.output}`)
      return /dsh web: (http:\/\/127\.0\.0\.1:\d+)\D/.exec(this.output)?.[1]
    })
    this.workspaceId = (await this.call('workspace.create', { path: this.project })).workspace.workspaceId
  }

  /** `SIGKILL` is a crash: DSH gets no chance to flush. */
  async stop(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM') {
    const child = this.#process
    if (!child || hasExited(child)) return
    child.kill(signal)
    await once(child, 'exit')
  }

  async restart(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM') {
    await this.stop(signal)
    await this.start()
  }

  /** Leaves nothing running and nothing on disk. */
  async dispose() {
    this.model.stop()
    await this.stop()
    if (this.#scratch) await rm(this.#scratch, { recursive: true, force: true })
  }

  /** Posts JSON to any route, and gives the reply with its `status`. */
  async post(path: string, body: unknown) {
    const response = await fetch(this.url + path, {
      method: 'POST',
      // A pooled connection would not outlive a restart.
      headers: { 'content-type': 'application/json', connection: 'close' },
      body: JSON.stringify(body),
    })
    return { status: response.status, ...(await response.json()) }
  }

  /** Calls DSH's own API, and throws if it refuses. */
  async call(method: string, payload: object) {
    const request = { type: 'client-request', rpcId: randomUUID(), method, payload }
    const { result } = await this.post(`/api/${method}`, request)
    if (!result.ok) throw new Error(`${method} failed: ${JSON.stringify(result.error)}`)
    return result.value
  }

  /** Adds a row to the home's patch. A running DSH watches that file. */
  async addRow(row: object) {
    const file = join(this.home, 'cordis.patch.yml')
    const rows = [...JSON.parse(await readFile(file, 'utf8')), row]
    // DSH must never read the file half written: it holds the rows that keep DSH off the network.
    await writeFile(`${file}.next`, JSON.stringify(rows, null, 2))
    await rename(`${file}.next`, file)
  }

  /** Adds another host plugin, given as the source of its module. */
  async addHostPlugin(id: string, source: string) {
    const name = join(this.home, `${id}.mjs`)
    await writeFile(name, source)
    await this.addRow({ insert: [{ id, name }] })
  }

  /** A new session, in which these prompts have been answered. */
  async conversation(...prompts: string[]) {
    const { sessionId } = await this.call('session.create', { workspaceId: this.workspaceId })
    const conversation = new Conversation(this, sessionId)
    for (const prompt of prompts) await conversation.say(prompt)
    return conversation
  }

  async #furnish() {
    const { template, contextWindow, patch = [], beforeBoot } = this.#options
    this.#scratch = await realpath(await mkdtemp(join(tmpdir(), 'dsh-recall-')))
    this.home = join(this.#scratch, 'home')
    this.project = join(this.#scratch, 'project')
    await Promise.all([mkdir(this.home), mkdir(this.project), this.model.start()])
    if (template) await cp(template, this.home, { recursive: true, verbatimSymlinks: true })
    const model = { id: 'deepseek-v4-flash', name: 'Mock', contextWindow, inputModalities: ['text', 'image'] }
    const rows = [
      ...OUTBOUND_ROWS.map((id) => ({ id, disabled: true })),
      { id: 'llm-deepseek', config: { baseURL: this.model.url, models: [model] } },
      ...patch,
    ]
    // JSON is YAML.
    await writeFile(join(this.home, 'cordis.patch.yml'), JSON.stringify(rows, null, 2))
    await writeFile(
      join(this.home, 'settings.yaml'),
      "ui-onboarding:\n  welcomeNoticeVersion: '2026-08-13.1'\n",
    )
    await beforeBoot?.(this)
  }

  /** Nothing is inherited, so DSH finds no real key and no real home. */
  #env() {
    return {
      PATH,
      HOME: this.#scratch,
      DSH_HOME: this.home,
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'mock-key',
      DEEPSEEK_BASE_URL: this.model.url,
      DEEPSEEK_SEARCH_BASE_URL: this.model.url,
    }
  }
}

const hasExited = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null
