import { globSync } from 'node:fs'
import { join } from 'node:path'
import { isCopy } from '../../../src/recall/format/tombstone.ts'
import { loadLog } from '../../../src/surface-fold/load.ts'
import { readEvents, readProjections, readSummary, runCommand } from './api.ts'
import type { Dsh } from './dsh.ts'
import { until } from './until.ts'

/** Text, or content parts such as `{ type: 'image', mediaType, data, name }`. */
type Prompt = string | readonly object[]

/** One session of a real DSH, driven through the API that its page uses. */
export class Conversation {
  readonly dsh: Dsh
  readonly id: string

  constructor(dsh: Dsh, id: string) {
    this.dsh = dsh
    this.id = id
  }

  /** Calls a `session/*` method on this session. */
  call(method: string, payload = {}) {
    return this.dsh.call(`session/${method}`, { sessionId: this.id, ...payload })
  }

  /** Submits a prompt, and does not wait for the answer. */
  send(prompt: Prompt, mode: 'queue' | 'steer' = 'queue') {
    const content = typeof prompt === 'string' ? [{ type: 'text', text: prompt }] : prompt
    return this.call('prompt', { mode, content })
  }

  /** Runs a whole turn, and gives the last request that the model got in it. Throws if the model refused one. */
  async say(prompt: Prompt) {
    const before = this.requests().length
    await this.send(prompt)
    await this.idle()
    const requests = this.requests().slice(before)
    const fault = requests.find((request) => request.fault)?.fault
    if (fault) throw new Error(`A strict provider would refuse the request: ${fault}`)
    return requests.findLast(({ kind }) => kind === 'chat')
  }

  idle() {
    return until(`session ${this.id} to be idle`, async () => !(await readSummary(this.dsh, this.id)).running)
  }

  /** Runs a slash command to its end. */
  command(line: string) {
    return runCommand(this.dsh, this.id, line)
  }

  /** Starts a turn that the model keeps open until `release`. */
  async begin(prompt: string) {
    const { reached, release } = this.dsh.model.hold(prompt)
    await this.send(prompt)
    await reached
    return { release }
  }

  /** Stops the running turn, as the Stop button does, and waits for its end. */
  async cancel() {
    await this.call('cancel')
    await this.idle()
  }

  /** Runs `/compact`, and throws unless a summary came of it. */
  async compact() {
    const before = this.requests('compaction').length
    const { result } = await this.command('/compact')
    if (result.kind !== 'success' || this.requests('compaction').length === before) {
      throw new Error(`/compact made no summary: ${result.text}`)
    }
  }

  /** Branches the session, as the page does. */
  async fork(payload = {}) {
    return new Conversation(this.dsh, (await this.call('fork', payload)).sessionId)
  }

  /** What the model has been sent for this session, oldest first. */
  requests(kind?: 'chat' | 'title' | 'compaction') {
    const all = this.dsh.model.requests.filter(({ sessionId }) => sessionId === this.id)
    return kind ? all.filter((request) => request.kind === kind) : all
  }

  events() {
    return readEvents(this.dsh, this.id)
  }

  /** The events with which the plugin replaced a part of the model's history. */
  async tombstones() {
    const isOurs = ({ surfaceOp, data }) =>
      surfaceOp?.op === 'replace' && JSON.stringify((data.message ?? data).source).includes('dsh-recall-kit')
    return (await this.events()).filter(isOurs)
  }

  /** Where DSH stores this session. An upgraded log lies beside the older one. */
  logFile() {
    return globSync(join(this.dsh.home, 'sessions/*', this.id, 'session*.jsonl.zstd'))
      .toSorted()
      .at(-1)
  }

  /** Waits until DSH has stored every event so far, and gives our reading of the file. */
  async stored() {
    const eventCount = (await this.events()).at(-1).seq + 1
    return until(`DSH to store session ${this.id}`, async () => {
      const log = await loadLog(this.logFile())
      return log.eventCount >= eventCount && log
    })
  }

  /** `title`, `todos`, `plan`, `contextPressure`, `contextBreakdown` and so on. */
  projections() {
    return readProjections(this.dsh, this.id)
  }

  /** The event of the newest human message that holds `text`: the original, never a copy. */
  async message(text: string) {
    const holdsText = (event) =>
      event.type === 'user/message' &&
      event.data.source.kind === 'user' &&
      !isCopy(event) &&
      event.data.content.some((block) => block.text?.includes(text))
    const event = (await this.events()).findLast(holdsText)
    if (!event) throw new Error(`No human message holds "${text}"`)
    return event
  }

  /** Posts to one of the plugin's routes for this session. */
  post(path: string, body = {}) {
    return this.dsh.post(path, { sessionId: this.id, ...body })
  }

  /** Recalls the newest human message that holds `text`. */
  async recall(text: string, options = {}) {
    return this.post('/recall', { messageId: (await this.message(text)).data.id, ...options })
  }

  async preview(text: string) {
    return this.post('/recall/preview', { messageId: (await this.message(text)).data.id })
  }

  /** Edits a message, or with no `newText` regenerates its reply, and waits for the answer. */
  async resend(text: string, newText?: string) {
    const reply = await this.recall(text, { resend: newText === undefined ? true : { text: newText } })
    await this.idle()
    return reply
  }

  /** The attempts at the place of the message that holds `text`. */
  async attempts(text: string) {
    return (await this.post('/recall/attempts', { messageId: (await this.message(text)).data.id })).value
  }

  async switchTo(text: string, options = {}) {
    return this.post('/recall/switch', { messageId: (await this.message(text)).data.id, ...options })
  }

  undo(options = {}) {
    return this.post('/recall/undo', options)
  }
}
