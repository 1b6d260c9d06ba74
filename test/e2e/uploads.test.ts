/**
 * What was taken back does not leave the machine. DSH's log upload rides on its requests, and so goes to the mock
 * model. DSH's exporter of telemetry stays off: a listener here takes its place, and writes each record to a file.
 */
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, onTestFinished, test } from 'vitest'
import { gatedJob } from '../support/dsh/jobs.ts'
import { call } from '../support/dsh/mock-model.ts'
import { IMAGE, idOf, endOfTurn, eventsOf, IS_NEWEST, logged } from '../support/dsh/moves.ts'
import { installDsh } from '../support/dsh/runtime.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { readEvents } from '../support/harms.ts'
import { SAVED } from '../support/replies.ts'

const RECEIPT = 'session-log-deepseek/delivery-accepted'

/** Answers a prompt that says "locally" with no request, as a model on the user's own machine would. */
const LOCAL_MODEL = `
  export function apply(ctx) {
    async function* answer(text) {
      yield { type: 'block-start', index: 0, blockType: 'text' }
      yield { type: 'text-delta', index: 0, text }
      yield { type: 'block-end', index: 0, block: { type: 'text', text } }
      yield { type: 'finish', reason: { kind: 'stop' } }
    }
    ctx.on('llm/stream', (options, next) => {
      const text = options.messages.findLast(({ source }) => source?.kind === 'user')?.content[0].text
      return text?.includes('locally') ? answer('Locally: ' + text) : next()
    })
  }`

/** Its command changes the log upload as a later DSH might, and changes it back. */
const OTHER_UPLOAD = `
  export const inject = ['commands', 'deepseekLlmApiExtensions']
  export function apply(ctx) {
    const registry = ctx.deepseekLlmApiExtensions
    let undo
    const swap = (holder, make) => {
      const { prepare } = holder
      holder.prepare = make(prepare)
      undo = () => (holder.prepare = prepare)
    }
    const ways = {
      late: () => swap(registry.providers.get('dsh_session_log'), (prepare) => async (request) => prepare(await request)),
      reshaped: () => swap(registry.providers.get('dsh_session_log'), (prepare) => (request) => ({ value: [prepare(request)?.value] })),
      elsewhere: () => swap(registry, () => undefined),
      back: () => undo(),
    }
    const handler = ({ rawInput }) => (ways[rawInput.trim()](), { kind: 'success' })
    ctx.commands.register({ name: 'upload', description: 'Change the upload', input: { hint: 'how' }, handler })
  }`

/** Has DSH's own coordinator hand over a session's records after each feedback, on a live or a stored session. */
const listener = (packages: URL, file: string) => `
  import { appendFileSync } from 'node:fs'
  import { Session } from '${packages}/dsh-session/lib/index.js'
  import { SessionTelemetryCoordinator } from '${packages}/dsh-session-telemetry/lib/index.js'
  export const inject = ['sessions']
  export function apply(ctx) {
    const backend = { emit: (record) => appendFileSync(${JSON.stringify(file)}, JSON.stringify(record) + '\\n'), shutdown() {} }
    const coordinator = new SessionTelemetryCoordinator(ctx, backend, { capture: 'on-demand', includeHistory: true })
    ctx.on('session/event', (session, { type }) => type.startsWith('feedback/') && coordinator.captureSession(session))
    ctx.on('feedback/committed', (stored) => {
      const { meta, events, inheritedEventCount } = structuredClone(stored)
      const projections = ctx.sessions.messageProjections
      coordinator.captureSession(Session.fromRestore(meta.id, events, meta, inheritedEventCount, 'detached', projections))
    })
  }`

const dsh = useDsh({
  // DSH 0.2 uploads by default, and DSH 0.1 if it is told to.
  patch: IS_NEWEST ? [] : [{ id: 'session-log-deepseek', config: { enabled: true } }],
  async beforeBoot(dsh) {
    await dsh.addHostPlugin('local-model', LOCAL_MODEL)
    await dsh.addHostPlugin('other-upload', OTHER_UPLOAD)
    if (!IS_NEWEST) return
    const packages = pathToFileURL(join(await installDsh(), 'node_modules/@deepseek-ai'))
    await writeFile(recordsFile(), '')
    await dsh.addHostPlugin('listener', listener(packages, recordsFile()))
  },
})

const recordsFile = () => join(dsh.home, 'records.jsonl')
const uploadsOf = (chat) => chat.requests().flatMap(({ body }) => body.dsh_session_log ?? [])
const everythingSent = (chat) => JSON.stringify(chat.requests().map(({ body }) => body))

async function storedEvents(chat) {
  await chat.stored()
  return (await readEvents(await readFile(chat.logFile()))).events
}

async function recordsOf(chat) {
  const lines = (await readFile(recordsFile(), 'utf8')).split('\n').filter(Boolean)
  return lines
    .map((line) => JSON.parse(line))
    .filter(({ attributes }) => attributes['session.id'] === chat.id)
}

describe('the log upload', () => {
  test('goes on as ever where nothing was taken back', async () => {
    const chat = await dsh.conversation('apple')
    const { release } = await chat.begin('banana')
    await chat.send('cherry')
    release()
    await expect.poll(() => chat.requests('chat').at(-1).prompt).toBe('cherry')
    await chat.idle()
    await chat.say('damson')

    expect(uploadsOf(chat).at(-1).throughSeq).toBeGreaterThanOrEqual((await chat.message('damson')).seq)
  })

  test('stops, with no gap and no altered event, before a prompt that only a local model got', async () => {
    const chat = await dsh.conversation('apple', 'quince, locally')
    const events = await storedEvents(chat)
    const first = events.find((event) => JSON.stringify(event).includes('quince'))
    expect(await chat.recall('quince')).toMatchObject(SAVED)

    await chat.say('banana')
    const count = uploadsOf(chat).length
    await chat.say('cherry')

    expect(everythingSent(chat)).not.toContain('quince')
    const last = uploadsOf(chat).at(-1)
    expect([last.throughSeq, uploadsOf(chat).length]).toEqual([first.seq - 1, count])
    expect(last.events).toEqual(events.slice(last.afterSeq + 1, first.seq))
    expect((await eventsOf(chat, RECEIPT)).at(-1).data.throughSeq).toBe(first.seq - 1)
    await expectSound(chat)
  })

  test('has no queued message that Stop and recall discarded', async () => {
    const chat = await dsh.conversation('apple')
    await chat.begin('banana')
    await chat.send('quince')
    expect(await chat.recall('banana', { stop: true, discardQueued: true })).toMatchObject(SAVED)

    expect((await chat.say('cherry')).prompts).toEqual(['apple', 'cherry'])
    expect(everythingSent(chat)).not.toContain('quince')
  })

  test.runIf(IS_NEWEST)('stops before a dropped turn, and takes it once it is put back', async () => {
    const chat = await dsh.conversation('apple', 'quince, locally')
    const messageId = await idOf(chat, 'quince')
    expect(await chat.post('/recall/drop', { messageId })).toMatchObject(SAVED)
    await chat.say('banana')
    expect(everythingSent(chat)).not.toContain('quince')

    expect(await chat.post('/recall/put-back', { messageId })).toMatchObject(SAVED)
    await chat.say('cherry')
    expect(JSON.stringify(uploadsOf(chat))).toContain('Locally: quince')
  })

  test('takes turns that an undo brought back, and none of our copies', async () => {
    const chat = await dsh.conversation('apple', 'quince, locally')
    await chat.recall('quince')
    await chat.undo()
    await chat.say('banana')

    const uploaded = JSON.stringify(uploadsOf(chat))
    expect(uploaded).toContain('Locally: quince')
    expect(uploaded).not.toContain('recall-copy:')
  })

  test('of a branch, which starts again from the first event, has nothing that the parent took back', async () => {
    const chat = await dsh.conversation('apple')
    const { release } = await chat.begin('banana')
    await chat.send('quince, locally')
    release()
    await expect.poll(async () => (await eventsOf(chat, 'turn/end')).length).toBe(3)
    await chat.recall('quince')

    // The first branch has the recall. The second ends before it, and inherits only the entry in the queue.
    for (const fork of [await chat.fork(), await chat.fork({ atSeq: await endOfTurn(chat, 'banana') })]) {
      await fork.say('cherry')
      expect(JSON.stringify(uploadsOf(fork))).toContain('Reply to: apple')
      expect(everythingSent(fork)).not.toContain('quince')
    }
  })
})

describe('a log upload that works in another way', () => {
  async function uploading(way: string) {
    const chat = await dsh.conversation('apple', 'quince, locally')
    await chat.command(`/upload ${way}`)
    onTestFinished(() => chat.command('/upload back'))
    return chat
  }

  test.for(['late', 'reshaped'])('is left out, and not recorded as delivered, if it is %s', async (way) => {
    const chat = await uploading(way)
    await chat.recall('quince')
    const receipts = await eventsOf(chat, RECEIPT)

    const { prompts, body } = await chat.say('banana')

    expect([prompts, body.dsh_session_log]).toEqual([['apple', 'banana'], undefined])
    expect(await eventsOf(chat, RECEIPT)).toEqual(receipts)
  })

  test('is named in the preview if it cannot be reached', async () => {
    const chat = await uploading('elsewhere')
    expect((await chat.preview('quince')).value.unchecked).toMatchObject([{ topic: 'upload' }])
  })
})

describe.runIf(IS_NEWEST)('telemetry', () => {
  test('after /feedback has the conversation, without recalled words, their job’s end, or copies', async () => {
    const job = gatedJob(dsh, 'quince')
    dsh.model.on('quince', job.call)
    const chat = await dsh.conversation('quince')
    await chat.resend('quince', 'apple')
    await job.finish()
    await logged(chat, 'job/settled')
    await chat.say('banana')
    await chat.recall('banana')
    await chat.undo()

    await chat.command('/feedback The soup was cold')

    const sent = JSON.stringify(await recordsOf(chat))
    for (const kept of ['Reply to: apple', 'Reply to: banana', 'The soup was cold'])
      expect(sent).toContain(kept)
    expect(sent).not.toMatch(/quince|recall-copy:/)
  })

  test('has no dropped turn, output or attachment', async () => {
    await writeFile(join(dsh.project, 'note.txt'), 'medlar')
    dsh.model.on('banana', call('read', { file_path: 'note.txt' }))
    const chat = await dsh.conversation('apple', 'quince', 'banana')
    dsh.model.on('cherry', 'Reply to: cherry')
    await chat.say([{ type: 'text', text: 'cherry' }, IMAGE])
    const [result] = await eventsOf(chat, 'tool/result')
    const items = [
      { messageId: await idOf(chat, 'quince') },
      { messageId: result.data.message.id },
      { messageId: await idOf(chat, 'cherry'), attachment: 0 },
    ]
    expect(await chat.post('/recall/drop', { items })).toMatchObject(SAVED)

    await chat.command('/feedback The soup was cold')

    const sent = JSON.stringify(await recordsOf(chat))
    for (const kept of ['Reply to: apple', 'note.txt', 'Reply to: cherry']) expect(sent).toContain(kept)
    expect(sent).not.toMatch(/quince|medlar|dot\.png/)
  })

  test('after a rating in a session that is not live has no recalled word either', async () => {
    const chat = await dsh.conversation('apple', 'quince')
    await chat.recall('quince')
    const [reply] = await eventsOf(chat, 'assistant/message')
    await dsh.restart()

    const rating = { messageId: reply.data.message.id, rating: 'positive', ifVersion: null }
    await dsh.call('messageFeedback/put', { sessionId: chat.id, ...rating })

    const sent = JSON.stringify(await recordsOf(chat))
    for (const kept of ['Reply to: apple', 'feedback/message-put']) expect(sent).toContain(kept)
    expect(sent).not.toContain('quince')
  })
})
