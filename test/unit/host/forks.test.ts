import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { History } from '../../../src/recall/history.ts'
import { bootHost } from './double/host.ts'

const wordsIn = (agent) =>
  [...new Set(JSON.stringify(agent.session.deriveMessages()).match(/word-\d+/g))].sort()

/** `pick` chooses among all prompts or all tombstones, so many steps are refused, as they would be for a user. */
const step = fc.record({
  action: fc.constantFrom('say', 'say', 'recall', 'recall', 'undo', 'undo', 'compact'),
  pick: fc.nat(7),
})

async function act(host, agent, { action, pick }) {
  const events = agent.session.snapshotEvents()
  const seqOf = (kind: string) => {
    const candidates = events.filter(({ type, data }) => type === 'user/message' && data.source.kind === kind)
    return candidates.at(-1 - (pick % candidates.length))?.seq ?? 0
  }
  const sessionId = agent.id
  if (action === 'say') await agent.say(`word-${events.length}`)
  if (action === 'recall') await host.post('/recall', { sessionId, boundary: seqOf('user') })
  if (action === 'undo')
    await host.post('/recall/undo', { sessionId, boundary: seqOf('plugin:dsh-recall-kit') })
  if (action === 'compact') agent.compact()
}

test('after any recalls and undos, a fork knows no word that its parent hides, and its log reopens', async () => {
  const host = await bootHost()
  const law = async (steps) => {
    const parent = await host.conversation('word-1', 'word-2')
    for (const next of steps) await act(host, parent, next)
    const visible = new History(parent.session.header, parent.session.snapshotEvents()).visibility.prompts
    const shown = visible.map(({ seq }) => parent.session.snapshotEvents(seq)[0].data.content[0].text)

    const child = await host.reopen(await host.fork(parent.id, { origin: 'subagent' }))

    // The double's summaries drop words, so only a history without one must hold them all.
    const isWhole = steps.every(({ action }) => action !== 'compact')
    expect(wordsIn(child).filter((word) => !shown.includes(word))).toEqual([])
    expect(shown.filter((word) => isWhole && !wordsIn(child).includes(word))).toEqual([])
  }
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 12 }), law), {
    seed: 1,
    numRuns: 300,
  })
})

test('a fork follows a recall whose target came back only through an undo', async () => {
  const host = await bootHost()
  const parent = await host.conversation('word-1', 'word-2', 'word-3')
  await host.recall(parent, 'word-2')
  await parent.say('word-4')
  await host.post('/recall/undo', { sessionId: parent.id })
  await host.recall(parent, 'word-3')

  expect(wordsIn(await host.fork(parent.id))).toEqual(['word-1', 'word-2'])
})
