/**
 * Races a recall, an undo, a drop or a put-back against a prompt, `/compact`, a job's report and `kill -9`. Whoever wins, nothing is lost,
 * the model has the old history or the new one, and DSH reopens the log. `RACE_ROUNDS` and `RACE_SEED` set the run.
 */
import { setTimeout as pause } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { gatedJob } from '../support/dsh/jobs.ts'
import { call } from '../support/dsh/mock-model.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'

/** The number of races against each rival. */
const ROUNDS = Number(process.env.RACE_ROUNDS ?? 8)
const SEED = Number(process.env.RACE_SEED ?? 1)

const dsh = useDsh()

const [SHORT, GAPPED, LONG] = ['apple', 'apple cherry', 'apple banana cherry']
const ACTIONS = {
  recall: { before: LONG, after: SHORT },
  undo: { before: SHORT, after: LONG },
  drop: { before: LONG, after: GAPPED },
  'put-back': { before: GAPPED, after: LONG },
}

/** `lag` is how much later than its rival the request is sent, in ms. */
async function rounds(min: number, max: number) {
  const timing = fc.record({ lag: fc.integer({ min, max }), stop: fc.boolean() })
  const timings = await fc.sample(timing, { seed: SEED, numRuns: ROUNDS, unbiased: true })
  return timings.map((each, index) => ({ ...each, index, action: Object.keys(ACTIONS)[index % 4] }))
}

const listFiles = call('glob', { pattern: '*.md' })

/** A session that is ready for the round's request. The model answers each of `tools`' prompts with that call. */
async function stage({ action, stop }, tools = {}) {
  for (const [prompt, answer] of Object.entries({ banana: listFiles, ...tools })) dsh.model.on(prompt, answer)
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  const messageId = (await chat.message('banana')).data.id
  const post = (name) => chat.post(name === 'recall' ? '/recall' : `/recall/${name}`, { messageId, stop })
  const boundary = action === 'undo' && (await post('recall')).value.seq
  if (action === 'put-back') await post('drop')
  await chat.stored()
  const request = () => (boundary ? chat.undo({ boundary, stop }) : post(action))
  return { chat, request, ...ACTIONS[action] }
}

async function race(lag: number, request, rival) {
  const [reply] = await Promise.all([
    pause(Math.max(lag, 0)).then(request),
    pause(Math.max(-lag, 0)).then(rival),
  ])
  expect(outcomeOf(reply)).toMatch(/^(saved|agent-busy \w+)$/)
  return reply
}

const outcomeOf = ({ ok, value, error }) =>
  ok ? (value.saved ? 'saved' : 'unsaved') : `${error.code} ${error.details?.reason}`

/** Goes on with the session as a user would, and gives what the model then got. */
async function goOn(chat) {
  await chat.idle()
  const { text } = await chat.say('elder')
  await chat.compact()
  await expectSound(chat)
  return {
    text,
    known: ['apple', 'banana', 'cherry', 'damson'].filter((word) => text.includes(word)).join(' '),
  }
}

/** The message that holds `word`, or else the end of its turn, if a stop came before the turn had written it. */
async function arrivalOf(chat, word: string) {
  const events = await chat.events()
  const holding = (type) =>
    events.find((event) => event.type === type && JSON.stringify(event.data).includes(word))
  const isStop = ({ type, data }) => type === 'turn/end' && data.reason.reason?.kind === 'user'
  return holding('user/message') ?? events.slice(holding('agent/inbox/spliced').seq).find(isStop)
}

test.for(await rounds(-15, 25))('$index: $action, $lag ms behind a prompt', async (round, { annotate }) => {
  const { chat, request, before, after } = await stage(round)

  const reply = await race(round.lag, request, () => chat.send('damson'))

  const { known } = await goOn(chat)
  await annotate(`prompt, ${round.action}, ${outcomeOf(reply)}: ${known}`)
  // If the prompt's turn came first, a recall or an undo took it out with the others.
  const { seq } = await arrivalOf(chat, 'damson')
  const hasLeft = reply.ok && seq < reply.value.seq && ['recall', 'undo'].includes(round.action)
  expect(known).toBe(hasLeft ? after : `${reply.ok ? after : before} damson`)
})

test.for(await rounds(-15, 40))('$index: $action, $lag ms behind /compact', async (round, { annotate }) => {
  const { chat, request, before, after } = await stage(round)

  const reply = await race(round.lag, request, () => chat.command('/compact'))

  const { known } = await goOn(chat)
  await annotate(`compact, ${round.action}, ${outcomeOf(reply)}: ${known}`)
  expect(known).toBe(reply.ok ? after : before)
})

test.for(await rounds(-10, 80))(
  "$index: $action, $lag ms behind a job's end",
  async (round, { annotate }) => {
    const job = gatedJob(dsh, 'ripe')
    const starter = round.index % 8 < 4 ? 'banana' : 'apple'
    const { chat, request, before, after } = await stage(round, { [starter]: job.call })

    const reply = await race(round.lag, request, job.finish)

    await until('the job to end', async () =>
      (await chat.events()).some(({ type }) => type === 'job/settled'),
    )
    const { known, text } = await goOn(chat)
    await annotate(`job, ${round.action}, ${outcomeOf(reply)}: ${known}`)
    expect(known).toBe(reply.ok ? after : before)
    // The job of a turn that is away says nothing. That of a turn which never left has had its turn.
    // A drop leaves the later turns as they are, with a report that had reached them.
    const report = (await chat.events()).find(
      ({ type, data }) => type === 'user/message' && data.source.kind === 'tool-jobs',
    )
    const cameFirst = round.action === 'drop' && reply.ok && report?.seq < reply.value.seq
    expect(text.includes('ripe')).toBe(cameFirst || known.includes(starter))
    expect(starter !== 'apple' || (await arrivalOf(chat, 'ripe'))).toBeTruthy()
  },
)

/** One kill serves several sessions, since a restart takes seconds. */
const kills = Object.values(Object.groupBy(await rounds(0, 30), ({ index }) => Math.floor(index / 8)))

test.for(kills.map((batch) => ({ batch })))(
  'kill %#: kill -9 amid requests',
  { timeout: 6 * 60_000 },
  async ({ batch }, { annotate }) => {
    const staged = []
    for (const round of batch) staged.push({ ...round, ...(await stage(round)) })

    const sending = staged.map(({ lag, request }) =>
      pause(lag)
        .then(request)
        .catch(() => undefined),
    )
    // The first reply finds the others at every stage, however fast the machine is.
    await Promise.race(sending)
    await dsh.stop('SIGKILL')
    const replies = await Promise.all(sending)
    await dsh.start()

    for (const [index, { action, chat, request, after }] of staged.entries()) {
      const reply = replies[index]
      // A request that got no reply may have been written wholly, partly or not at all. Repeating it settles that.
      const outcome = reply ? outcomeOf(reply) : `unanswered, then ${outcomeOf(await request())}`
      await annotate(`kill, ${action}, ${outcome}`)
      expect(outcome).toMatch(
        /^saved$|then (saved|recall-rejected (already-\w+|nothing-to-undo|not-dropped))$/,
      )
      expect((await goOn(chat)).known).toBe(after)
    }
  },
)
