/**
 * Races a recall against a prompt, `/compact` and `kill -9`. Whoever wins, the conversation must afterwards be
 * the old one or the new one. `RACE_ROUNDS` and `RACE_SEED` set the run.
 */
import { setTimeout as pause } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { useDsh } from '../support/dsh/use-dsh.ts'

const ROUNDS = Number(process.env.RACE_ROUNDS ?? 12)
const SEED = Number(process.env.RACE_SEED ?? 1)
const RIVALS = ['prompt', 'compact', 'kill']

const dsh = useDsh()

/** How much later than its rival the recall is sent, in ms, and whether it asks to stop the agent. */
const timing = fc.record({ lag: fc.integer({ min: -15, max: 15 }), stop: fc.boolean() })
const timings = await fc.sample(timing, { seed: SEED, numRuns: ROUNDS, unbiased: true })
const rounds = timings.map(({ lag, stop }, index) => {
  const rival = RIVALS[index % RIVALS.length]
  // A kill that comes first tests nothing, so it follows the request, at any point up to the reply.
  return { index, rival, stop, lag: rival === 'kill' ? -4 * Math.abs(lag) : lag }
})

const run = {
  prompt: (chat) => chat.send('cherry'),
  compact: (chat) => chat.command('/compact'),
  kill: () => dsh.stop('SIGKILL'),
}

/** For each rival and reply, what the model may know afterwards. */
const MAY_KNOW = {
  // A turn that has ended, or that the recall stopped, goes with the recall.
  prompt: { saved: ['apple', 'apple cherry'], 'agent-busy': ['apple banana cherry'] },
  compact: { saved: ['apple'], 'agent-busy': ['apple banana'] },
  kill: { saved: ['apple'], unanswered: ['apple', 'apple banana'] },
}

test.for(rounds)(
  'round $index: against $rival, $lag ms behind',
  async ({ rival, lag, stop }, { annotate }) => {
    const chat = await dsh.conversation('apple', 'banana')
    const body = { messageId: (await chat.message('banana')).data.id, stop }
    await chat.stored()

    const [reply] = await Promise.all([
      pause(Math.max(lag, 0))
        .then(() => chat.post('/recall', body))
        .catch(() => undefined),
      pause(Math.max(-lag, 0)).then(() => run[rival](chat)),
    ])
    if (rival === 'kill') await dsh.start()
    await chat.idle()

    const outcome = reply ? (reply.error?.code ?? (reply.value.saved && 'saved')) : 'unanswered'
    const { text } = await chat.say('damson')
    const known = ['apple', 'banana', 'cherry'].filter((word) => text.includes(word)).join(' ')
    await annotate(`${rival}, ${outcome}: ${known}`)
    expect(MAY_KNOW[rival][outcome]).toContain(known)
    const tombstones = await chat.tombstones()
    expect(tombstones).toHaveLength(known.includes('banana') ? 0 : 1)
    // The rival's prompt is known unless its turn began before the tombstone.
    const thirdTurn = (await chat.events()).filter(({ type }) => type === 'turn/start')[2]
    expect(known.includes('cherry')).toBe(rival === 'prompt' && thirdTurn.seq > (tombstones[0]?.seq ?? 0))

    await chat.compact()
    expect((await chat.stored()).problems).toEqual([])
  },
)
