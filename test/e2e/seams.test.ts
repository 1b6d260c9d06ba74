/**
 * Walks the host's table of seams, and breaks each in turn on real DSH. First each act below is watched, to learn which
 * seams it uses. Then each seam is broken under the acts that use it, so a new seam is covered by being listed.
 */
import { afterEach, beforeAll, describe, expect, test } from 'vitest'
import { dsh as table } from '../../src/plugin/host/dsh/seams.ts'
import {
  addBreaker,
  type Break,
  forgetModel,
  queueNotice,
  reloadPlugin,
  whileBroken,
} from '../support/dsh/breaker.ts'
import { gatedJob } from '../support/dsh/jobs.ts'
import { addLaterHost } from '../support/dsh/later-host.ts'
import { call } from '../support/dsh/mock-model.ts'
import { after, eventsOf, idOf, IMAGE, IS_NEWEST } from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { run } from '../support/programs.ts'
import { SAVED } from '../support/replies.ts'

/** The seams that no act here calls, and why. They are only taken away, during an edit. */
const OUT_OF_REACH = {
  'connection.trustedHosts': 'Only DSH 0.1.0 is asked for it, in core/model.test.ts.',
  'sessionPersistence.open': 'It is only looked for.',
  'sessionTitle.onUserMessage': 'It is replaced during a write, and never called: browser/paging.test.ts.',
  'session.toolHistory': 'It is wrapped, and DSH calls it: whole-request.test.ts.',
  'deepseekLlmApiExtensions.prepare': 'It is wrapped, and DSH calls it: uploads.test.ts.',
  'feedback/committed': 'It takes a telemetry exporter: uploads.test.ts.',
  'session-telemetry/record': 'It takes a telemetry exporter: uploads.test.ts.',
}

/** The schemas of a result that is of no interest, or that only says how the call went. */
const NO_SHAPE = [undefined, 'unknown', 'literal', 'boolean']

const EDIT = 'edit the first message, which has an image and gave the title'

/** An act gets ready with nothing broken. Its `play` runs under the break, and gives the route's reply. */
interface Scene {
  play(): Promise<{ status: number; ok?: boolean; value?; error? }>
  /** With the break mended: what the act promises if it went through, or if it was refused. */
  check(wentThrough: boolean, reply): Promise<unknown> | void
  /** The status of a reply that no seam has refused. By default, 200. */
  readonly status?: number
  /** Its reply has `unchecked`. */
  readonly lists?: true
}

describe.runIf(IS_NEWEST)('the seams of the host', () => {
  const dsh = useDsh({
    async beforeBoot(dsh) {
      await addLaterHost(dsh)
      await addBreaker(dsh)
      await run('git', ['init', '-q'], { cwd: dsh.project })
    },
  })

  const schedule = (title: string, target: string) =>
    call('schedule_create', { title, prompt: title, every_seconds: 86_400, target })
  const together = (...answers) => ({ calls: answers.flatMap(({ calls }) => calls) })

  /** A session whose second turn did one of everything. The acts that only read share it. */
  let busy
  beforeAll(async () => {
    const chat = await dsh.conversation()
    const request = { name: 'raw.bin', data: 'AP8K' }
    const { receiptId } = await dsh.call('fileUploads/upload', { agentId: chat.id, request })
    const subagent = (prompt: string) => call('subagent', { description: prompt, prompt })
    const command = call('bash', { command: 'echo x > made.txt', description: 'Make it' })
    dsh.model.on('apple', subagent('be quick'))
    dsh.model.on(after('be quick'), 'All done.')
    await chat.say('apple')
    await until('its report', () => chat.requests('chat').at(-1).text.includes('All done.'))
    await chat.idle()
    const slow = dsh.model.hold(after('be slow'))
    const started = together(gatedJob(dsh, 'sloe').call, schedule('roses', 'new_once'), subagent('be slow'))
    dsh.model.on(after('banana'), started, command)
    await chat.say([
      { type: 'text', text: 'banana' },
      { type: 'file', receiptId },
    ])
    await slow.reached
    const { id: messageId, content } = (await chat.message('banana')).data
    const [{ data: quick }] = await eventsOf(chat, 'subagent/catalog')
    busy = { chat, messageId, attachmentId: content[1].attachment.attachmentId, storedId: quick.childId }
  })

  const reading = (path: string, body: () => object, expected: { status?: number }) => (): Scene => ({
    status: expected.status,
    play: () => busy.chat.post(path, body()),
    check(wentThrough, reply) {
      expect(reply).toMatchObject(wentThrough ? expected : { ok: false })
    },
  })

  /** Edits `banana`. Either the model gets the new text in its place, or the conversation is as it was. */
  async function editing(chat, kept: string[], options = {}): Promise<Scene> {
    const messageId = await idOf(chat, 'banana')
    return {
      lists: true,
      async play() {
        const reply = await chat.post('/recall', { messageId, resend: { text: 'cherry' }, ...options })
        // The new turn belongs to the act, or else a race would decide how much of it meets the break.
        if (reply.ok) await chat.idle()
        return reply
      },
      async check(wentThrough, reply) {
        if (wentThrough) {
          expect(reply.value.sent).toBe(await idOf(chat, 'cherry'))
          const { prompts } = chat.requests('chat').at(-1)
          expect(prompts.join('\n').match(/apple|banana|cherry/g)).toEqual([...kept, 'cherry'])
        } else {
          expect(await chat.tombstones()).toEqual([])
          await chat.cancel()
        }
        await expectSound(chat)
      },
    }
  }

  /** A job that was not stopped would poll to the end of the file. */
  const jobs = []
  afterEach(() => Promise.all(jobs.splice(0).map((job) => job.finish())))

  const ACTS: Record<string, () => Scene | Promise<Scene>> = {
    preview: () => ({
      ...reading('/recall/preview', () => ({ messageId: busy.messageId }), { value: { removedTurns: 1 } })(),
      lists: true,
    }),
    async [EDIT]() {
      const chat = await dsh.conversation()
      await chat.say([{ type: 'text', text: 'banana' }, IMAGE])
      await queueNotice(chat, '<system-reminder>a waiting notice</system-reminder>')
      const scene = await editing(chat, [])
      return {
        ...scene,
        async check(wentThrough, reply) {
          await scene.check(wentThrough, reply)
          const request = wentThrough ? chat.requests('chat').at(-1) : await chat.say('damson')
          expect(request.text).toContain('a waiting notice')
        },
      }
    },
    async 'stop a turn and its work, while plan mode is about to end and schedules are due'() {
      const job = gatedJob(dsh, 'sloe')
      dsh.model.on('apple', schedule('pinks', 'this_session'))
      dsh.model.on(
        'banana',
        together(job.call, schedule('ferns', 'this_session'), schedule('roses', 'new_once')),
      )
      const chat = await dsh.conversation('apple', 'banana')
      const ids = new Set(JSON.stringify(await eventsOf(chat, 'tool/result')).match(/schedule-[\w-]+/g))
      await chat.command('/plan')
      await chat.begin('elder')
      await chat.command('/plan off')
      const due = JSON.stringify([...ids].map((schedule_id) => ({ schedule_id })))
      await queueNotice(chat, `reminders_json: ${due}`, 'schedule')
      jobs.push(job)
      return editing(chat, ['apple'], { stop: true, stopWork: true })
    },
    changes: reading('/recall/changes', () => ({ messageId: busy.messageId }), { ok: true }),
    file: reading('/recall/file', () => ({ attachmentId: busy.attachmentId }), { text: expect.any(String) }),
    'read a stored session': reading('/recall/view', () => ({ sessionId: busy.storedId }), {
      value: { hidden: [] },
    }),
    'check a stored session': reading('/recall/check', () => ({ sessionId: busy.storedId }), {
      value: { opens: true },
    }),
    'take back a repair that was never made': reading(
      '/recall/restore',
      () => ({ sessionId: busy.storedId }),
      { status: 409 },
    ),
    async 'diagnose a turn that failed'() {
      const chat = await dsh.conversation()
      dsh.model.on(after('quince'), { status: 400 })
      await chat.say([{ type: 'text', text: 'quince' }, IMAGE])
      return { play: () => chat.post('/recall/diagnose'), check() {} }
    },
    async 'attach an image and a file to an edit'() {
      const file = { name: 'raw.bin', mediaType: 'application/octet-stream', data: 'AP8K' }
      const chat = await dsh.conversation('banana')
      await forgetModel(chat)
      return editing(chat, [], { resend: { text: 'cherry', add: [IMAGE, file] } })
    },
    status: reading('/recall/status', () => ({}), { value: { seams: expect.any(Array) } }),
    async 'go on in a fork, with files'() {
      const parent = await dsh.conversation('apple', 'banana')
      await parent.recall('banana')
      const file_path = `${parent.id}.txt`
      const edit = call('edit', { file_path, old_string: 'a', new_string: 'b' })
      dsh.model.on('cherry', call('write', { file_path, content: 'a' }), edit)
      let request
      return {
        async play() {
          const fork = await parent.fork()
          request = await fork.say('cherry')
          return fork.post('/recall/view')
        },
        check() {
          expect(request.prompts).toEqual(['apple', 'cherry'])
          expect(request.text).toContain('updated successfully')
        },
      }
    },
    'load the plugin': () => ({
      async play() {
        const printed = dsh.output.length
        await reloadPlugin(dsh)
        return until('the routes, or why there are none', async () => {
          const reply = await busy.chat.post('/recall/view')
          // With no route, the refusal can only be on DSH's stderr.
          const seam = /recall is off.*DSH's (\S+)/.exec(dsh.output.slice(printed))?.[1]
          return 'ok' in reply ? reply : seam && { status: 500, error: { details: { seam } } }
        })
      },
      async check() {
        await reloadPlugin(dsh)
        await until('the routes', async () => (await busy.chat.post('/recall/view')).ok)
      },
    }),
  }

  /** For each path, the acts that use it. */
  const users = new Map<string, string[]>()
  beforeAll(watchActs)
  async function watchActs() {
    const paths = [...new Set(Object.values(table).flatMap((seam) => seam.paths))]
    for (const [act, prepare] of Object.entries(ACTS)) {
      const scene = await prepare()
      const { result, used } = await whileBroken(dsh, { paths, how: 'watch' }, () => scene.play())
      expect(result, act).toMatchObject({ status: scene.status ?? 200 })
      expect(result.value?.unchecked ?? [], act).toEqual([])
      await scene.check(true, result)
      for (const path of used) users.set(path, [...(users.get(path) ?? []), act])
    }
  }

  const actsFor = ({ paths }) =>
    Object.keys(ACTS).filter((act) => paths.some((path) => users.get(path)?.includes(act)))

  test('every seam is used by an act, or says where else it is tested', () => {
    const unused = Object.values(table).filter((seam) => actsFor(seam).length === 0)
    expect(unused.map(({ paths }) => paths[0]).toSorted()).toEqual(Object.keys(OUT_OF_REACH).toSorted())
  })

  /** Where two seams use one member, breaking it breaks both, and the first speaks for them. */
  const byName = Map.groupBy(Object.values(table), ({ paths }) => paths[0])
  const cases = [...byName].flatMap(([name, [seam]]) => {
    // An event cannot throw at its listener.
    const manners = name.includes('/') ? ['absent', 'reshaped'] : ['absent', 'throwing', 'reshaped']
    return (name in OUT_OF_REACH ? ['absent'] : manners).map((how) => ({ name, kind: seam.kind, how, seam }))
  })

  /** Plays an act under the break, holds it to its promise, and says how the seam was reported. */
  async function playBroken(act: string, seam, how: Break['how']) {
    const isNamed = (list) => list?.some((each) => seam.paths.includes(each?.seam)) ?? false
    const scene = await ACTS[act]()
    const { result, used } = await whileBroken(
      dsh,
      { paths: seam.paths, how, message: 'broken on purpose' },
      async () => [await scene.play(), await dsh.post('/recall/status', {})],
    )
    const [reply, status] = result
    const refused = reply.status !== (scene.status ?? 200)
    // If an older line lacks the seam too, the refusal says so in words.
    const isExplained = isNamed([reply.error?.details]) || (how === 'absent' && seam.optional)
    const mayRefuse = seam.kind === 'needed' && isExplained
    expect(!refused || mayRefuse, `${act}: ${JSON.stringify(reply)}`).toBe(true)
    await scene.check(!refused, reply)

    const listed = isNamed(reply.value?.unchecked)
    const inStatus = isNamed(status.value?.seams.filter(({ state }) => !['ok', 'unknown'].includes(state)))
    // Nothing tells us when our plugin misses a member that is absent.
    const isMet = how === 'absent' || used.length > 0
    return { act, isMet, refused, listed: scene.lists && listed, reported: refused || listed || inStatus }
  }

  test.each(cases)('$kind $name, $how', async ({ name, kind, how, seam }) => {
    const isEvent = name.includes('/')
    const isCalled = !(name in OUT_OF_REACH)
    const mustRefuse = kind === 'needed' && how === 'absent'
    const canBeSeen = {
      absent: !isEvent && (kind === 'needed' || !seam.optional),
      throwing: true,
      reshaped: isEvent || !NO_SHAPE.includes((seam.gives ?? seam.resolves)?.type),
    }[how]

    const played = []
    for (const act of isCalled ? actsFor(seam) : [EDIT]) {
      const play = await playBroken(act, seam, how)
      // A use that was seen while the act was watched may have come from other work, which runs at its own pace.
      if (!play.isMet) continue
      played.push(play)
      if (act !== 'preview' && (!mustRefuse || play.refused)) break
    }
    expect(played, 'no act met the broken seam').not.toEqual([])

    const outcome = {
      refused: played.some(({ refused }) => refused),
      reported: played.some(({ reported }) => reported),
      // An act whose reply has no `unchecked` cannot list it.
      listed: played[0].listed ?? true,
    }
    const mustList = kind === 'helpful' && isCalled && !isEvent && !seam.optional
    const promised = {
      reported: true,
      ...(mustRefuse && { refused: true }),
      ...(mustList && { listed: true }),
    }
    expect(outcome, JSON.stringify(played)).toMatchObject(canBeSeen ? promised : { refused: false })
  })

  test('a preview names every helpful seam that is missing, also those that only the write would use', async () => {
    const seams = Object.values(table).filter(
      ({ kind, optional, paths }) => kind === 'helpful' && !optional && !paths[0].includes('/'),
    )
    // Plan mode's own members are reached through this one.
    const paths = seams.map((seam) => seam.paths[0]).filter((path) => path !== 'agentPresets.serviceFor')
    const { result } = await whileBroken(dsh, { paths, how: 'absent' }, () => busy.chat.preview('banana'))

    expect(new Set(result.value.unchecked.map(({ seam }) => seam))).toEqual(new Set(paths))
    expect(result.value.unchecked).toContainEqual({ seam: 'schedule.catalog', topic: 'schedules' })
    expect((await busy.chat.preview('banana')).value).toMatchObject({
      unchecked: [],
      jobs: [expect.stringContaining('sloe')],
      subagents: ['be slow'],
      schedules: ['roses'],
    })
  })

  describe('once a write is appended', () => {
    async function editWhile(broken: Break) {
      const chat = await dsh.conversation('apple', 'banana')
      const { result } = await whileBroken(dsh, broken, () => chat.resend('banana', 'cherry'))
      expect(result).toMatchObject(SAVED)
      return { chat, written: result.value }
    }

    test('a message that the agent will not take waits in its queue', async () => {
      const { chat, written } = await editWhile({ paths: ['agent.send'], how: 'throwing', spared: 1 })
      expect(written.unchecked).toEqual([{ seam: 'agent.send', topic: 'resend' }])
      expect((await chat.preview('apple')).value.queued).toMatchObject([{ id: written.sent, text: 'cherry' }])
    })

    test('a message that cannot be queued either is not said to be sent', async () => {
      const paths = ['agent.send', 'agent.inbox.prepend']
      const { chat, written } = await editWhile({ paths, how: 'throwing', spared: 1 })
      expect(written).not.toHaveProperty('sent')
      expect((await chat.say('damson')).prompts).toEqual(['apple', 'damson'])
    })

    test('a loop that ignores the cancel does not start the step again, which would ruin the log', async () => {
      const { chat } = await editWhile({ paths: ['agent.cancel'], how: 'ignored' })
      expect((await chat.say('damson')).prompts).toEqual(['apple', 'cherry', 'damson'])
      await expectSound(chat)
    })
  })
})
