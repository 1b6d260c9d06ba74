/** A real DSH in a scratch folder, whose only model is a mock on loopback. */
import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cp, mkdir, mkdtemp, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { PATH } from '../programs.ts'
import { callApi } from './api.ts'
import { Conversation } from './conversation.ts'
import { DSH_ENV } from './install.ts'
import { LINE, type Line } from './lines.ts'
import { MockModel } from './mock-model.ts'
import { dshScript, installSandbox } from './runtime.ts'
import { until } from './until.ts'

/** Another system for DSH's server to run on. */
export interface System {
  spawnDsh(args: string[], options: { cwd: string; env: Record<string, string> }): ChildProcess
  /** How that system spells a path of this one. */
  path(path: string): string
}

export interface DshOptions {
  readonly system?: System
  /** By default, the line of this run. */
  readonly line?: Line
  /** A home to start from a copy of. Without one, DSH has no plugin. */
  readonly template?: string
  /** The size of a request, in tokens, from which DSH compacts by itself. An empty conversation takes about 9,000. */
  readonly compactAt?: number
  /** More environment variables, such as `DSH_PERMISSION_MODE`. */
  readonly env?: Record<string, string>
  /** More rows for the home's `cordis.patch.yml`. */
  readonly patch?: readonly object[]
  /** Runs once, before the first boot, when `home` and `project` exist. */
  readonly beforeBoot?: (dsh: Dsh) => Promise<unknown>
}

const MAX_REPLY_TOKENS = 8192

/** DSH compacts at 80% of the window. DSH 0.2 also keeps room for a reply and for a summary. */
function windowFor(compactAt: number, { name }: Line) {
  const room = name === '0.2' ? MAX_REPLY_TOKENS + 65_536 : 0
  return Math.max(Math.ceil(compactAt / 0.8), compactAt + room)
}

export class Dsh {
  readonly line: Line
  readonly model: MockModel
  /** `$DSH_HOME`. */
  home = ''
  /** The folder that the agent works in. */
  project = ''
  /** The origin, with no path. */
  url = ''
  /** The address that DSH printed. From 0.1.2 on it holds a token, for which a visit gets the cookie. */
  printedUrl = ''
  /** The header that every request needs. */
  cookie = ''
  workspaceId = ''
  /** All that DSH has printed since it last started. */
  output = ''
  readonly #options: DshOptions
  #scratch = ''
  #process: ChildProcess | undefined

  constructor(options: DshOptions = {}) {
    this.#options = options
    this.line = options.line ?? LINE
    this.model = new MockModel(windowFor(options.compactAt ?? 320_000, this.line))
  }

  /** Boots DSH. After a `stop`, it comes back with the same home and port. */
  async start() {
    if (!this.#scratch) await this.#furnish()
    const port = this.url ? new URL(this.url).port : '0'
    const { system } = this.#options
    const args = ['web', '--no-open', '--port', port]
    const options = { cwd: this.project, env: this.env }
    const child =
      system?.spawnDsh(args, options) ??
      spawn(process.execPath, [await dshScript(this.line), ...args], options)
    this.#process = child
    this.output = ''
    child.on('error', (error) => (this.output += error.message))
    for (const pipe of [child.stdout, child.stderr]) pipe.on('data', (bytes) => (this.output += bytes))
    this.printedUrl = await until('DSH to print its URL', () => {
      if (hasExited(child)) throw new Error(`DSH did not boot:\n${this.output}`)
      return /dsh web: (http:\/\/127\.0\.0\.1:\S+)\s/.exec(this.output)?.[1]
    })
    this.url = new URL(this.printedUrl).origin
    const { headers } = await this.fetch(this.printedUrl, { redirect: 'manual' })
    this.cookie = headers.get('set-cookie')?.split(';')[0] ?? ''
    const path = system?.path(this.project) ?? this.project
    this.workspaceId = (await this.call('workspace/create', { path })).workspace.workspaceId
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

  /** Runs another `dsh` command, such as `headless`, to its end, with this home and this model. */
  async run(...args: string[]) {
    if (!this.#scratch) await this.#furnish()
    const options = { cwd: this.project, env: this.env }
    const running = promisify(execFile)(process.execPath, [await dshScript(this.line), ...args], options)
    running.child.stdin.end()
    return running
  }

  /** Leaves nothing running and nothing on disk. */
  async dispose() {
    this.model.stop()
    await this.stop()
    if (this.#scratch) await rm(this.#scratch, { recursive: true, force: true })
  }

  /** Requests a path as a page that is signed in. */
  fetch(path: string, { headers = {}, ...init } = {}) {
    // A pooled connection would not outlive a restart.
    const all = { cookie: this.cookie, connection: 'close', ...headers }
    return fetch(new URL(path, this.url), { ...init, headers: all })
  }

  /** Posts JSON to any route, and gives the reply with its `status`. */
  async post(path: string, body: unknown) {
    const headers = { 'content-type': 'application/json' }
    const response = await this.fetch(path, { method: 'POST', headers, body: JSON.stringify(body) })
    const isJson = response.headers.get('content-type')?.startsWith('application/json')
    return { status: response.status, ...(isJson ? await response.json() : { text: await response.text() }) }
  }

  /** Calls a method of DSH's own API, such as `session/search`, and throws if it refuses. */
  call(method: string, request: object) {
    return callApi(this, method, request)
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
    const { sessionId } = await this.call('session/create', { workspaceId: this.workspaceId })
    const conversation = new Conversation(this, sessionId)
    for (const prompt of prompts) await conversation.say(prompt)
    return conversation
  }

  async #furnish() {
    const { template, patch = [], beforeBoot } = this.#options
    installSandbox()
    this.#scratch = await realpath(await mkdtemp(join(tmpdir(), 'dsh-recall-')))
    this.home = join(this.#scratch, 'home')
    this.project = join(this.#scratch, 'project')
    await Promise.all([mkdir(this.home), mkdir(this.project), this.model.start()])
    if (template) await cp(template, this.home, { recursive: true, verbatimSymlinks: true })
    const rows = [...this.#rows(), ...patch]
    // JSON is YAML.
    await writeFile(join(this.home, 'cordis.patch.yml'), JSON.stringify(rows, null, 2))
    if (this.line.name !== '0.2') {
      const settings = { 'ui-onboarding': { welcomeNoticeVersion: '2026-08-13.1' } }
      await writeFile(join(this.home, 'settings.yaml'), JSON.stringify(settings))
    }
    await beforeBoot?.(this)
  }

  #rows() {
    const { name, model: id, rowsOff } = this.line
    const { url: baseURL, contextWindow } = this.model
    const model = { id, name: 'Mock', contextWindow, inputModalities: ['text', 'image'] }
    const off = rowsOff.map((row) => ({ id: row, disabled: true }))
    if (name !== '0.2') return [...off, { id: 'llm-deepseek', config: { baseURL, models: [model] } }]
    const models = [{ ...model, systemPromptUpdate: 'in-history', toolUpdate: 'addition-only' }]
    return [
      ...off,
      { id: 'llm-deepseek', config: { baseURL, maxTokens: MAX_REPLY_TOKENS, models } },
      { id: 'ui-settings-general', config: { welcomeNoticeVersion: '2026-09-28.1' } },
    ]
  }

  /** Nothing is inherited, so DSH finds no real key and no real home. */
  get env() {
    return {
      PATH,
      HOME: this.#scratch,
      DSH_HOME: this.home,
      ...DSH_ENV,
      DEEPSEEK_API_KEY: 'mock-key',
      DEEPSEEK_BASE_URL: this.model.url,
      DEEPSEEK_SEARCH_BASE_URL: this.model.url,
      ...this.#options.env,
    }
  }
}

const hasExited = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null
