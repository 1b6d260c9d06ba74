import { describe, expect, test } from 'vitest'
import { viewOf } from '../../../src/conversation/view.ts'
import { textOf } from '../../../src/log/index.ts'
import { missedDrops } from '../../../src/recall/plan/fork.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall } from '../../support/cli.ts'
import { storedStory } from '../../support/fixtures.ts'
import { opened } from '../../support/dsh/judge.ts'
import { scratchHome } from '../../support/home.ts'

const promptsOf = ({ messages }) =>
  messages.filter(({ source }) => source.kind === 'user').map(({ content }) => textOf(content.slice(0, 1)))
const sent = ({ messages }) => JSON.stringify(messages.map(({ content }) => content))
const reasonOf = ({ error }) => error?.details?.reason ?? error?.code
const orchard = () =>
  story()
    .turn('one', { images: 2, tools: [{ output: 'long output' }] })
    .turn('two')
    .turn('three')

test.for([4, 3, 0])('what format 3 stored on v%i stays dropped, and can be put back', async (version) => {
  const told = await storedStory(`format-3.v${version}`)
  expect(promptsOf(await opened(told))).toEqual(['one', 'three', 'four'])
  expect(viewOf(told.history).dropped).toMatchObject([
    { kind: 'attachment', attachment: 1 },
    { kind: 'output' },
    { kind: 'turn' },
  ])
  expect(sent(told)).not.toContain('long output')

  told.putBack('two').putBack('long output').putBack('one', { attachment: 1 })

  expect(promptsOf(await opened(told))).toEqual(['one', 'two', 'three', 'four'])
  expect(sent(told)).toContain('long output')
  expect(sent(told)).not.toMatch(/The user removed|Files may have changed/)
})

test.for([
  'recalled.v4',
  'recalled.v0',
  'format-2.v4',
  'format-2.v3',
  'format-2.v0',
  'release-0.2.0/v4',
  'release-0.2.0/v3',
  'release-0.2.0/v0',
])('a turn can be dropped from %s, which an earlier release stored', async (name) => {
  const told = await storedStory(name)
  const { prompts } = told.history.visibility
  for (const { seq } of prompts) {
    const text = textOf(told.history.contentOf(seq))
    const dropped = told.copy().drop(seq)
    expect(sent(await opened(dropped))).not.toMatch(new RegExp(`"${text}\\\\?"`))
    expect(dropped.history.visibility.prompts).toEqual(prompts.filter((other) => other.seq !== seq))
    expect(sent(dropped.putBack(seq))).toMatch(new RegExp(`\\b${text}\\b|In short`))
  }
  expect(prompts.length).toBeGreaterThan(1)
})

test('a replacement of a format that we do not know is a cut, even at the end and with our own source', () => {
  const told = orchard()
  const seqs = told.nodes.slice(-2).map(({ seq }) => seq)
  const data = {
    id: 'recall-v9:x',
    role: 'user',
    content: [{ type: 'text', text: 'Gone.' }],
    source: { kind: 'plugin:dsh-recall-kit' },
  }
  told.append({
    type: 'user/message',
    data,
    surfaceOp: { op: 'replace', startSeq: seqs[0], endSeq: seqs[1] },
    sourceEventSeqs: seqs,
  })

  expect(told.history.visibility.removerOf(seqs[0])).toMatchObject({ kind: 'cut' })
  expect(reasonOf(told.plan({ undo: true }))).toBe('nothing-to-undo')
})

describe('a drop stores the rest of the conversation again only if it must', () => {
  const copiedBy = (told, request) =>
    told
      .plan(request)
      .value.events.filter(({ type, surfaceOp }) => surfaceOp === 'append' && type !== 'developer/message')
      .length

  test('not for a turn, an output or an image, nor to put back the last two', () => {
    const told = orchard()
    const parts = [{ seq: told.seqOf('long output') }, { seq: told.seqOf('one'), attachment: 0 }]
    expect(copiedBy(told, { drop: [...parts, { seq: told.seqOf('two') }] })).toBe(0)
    expect(copiedBy(told.drop('long output').drop('one', { attachment: 0 }), { putBack: parts })).toBe(0)
  })

  test('only from the first signed reply on', () => {
    const told = orchard().turn('four', { signed: true }).turn('five')
    expect(copiedBy(told, { drop: [{ seq: told.seqOf('one') }] })).toBe(3)
  })
})

test('what DSH injected into a dropped turn and later turns need stays, and a report goes', () => {
  const told = story().turn('one', { injected: 'time' }).turn('two', { injected: 'report' }).turn('three')
  const text = sent(told.drop('one').drop('two'))
  expect(text).toMatch(/The time is.*three/)
  expect(text).toContain('The file policy')
  expect(text).not.toContain('report-')
})

test("the to-do list goes with the last turn and returns with it, and stays through another's drop", () => {
  const told = story()
    .turn('one')
    .turn('two', { tools: [{ name: 'todo_write' }] })
  const shown = () =>
    told.events.findLast(({ type }) => type === 'todo/write' || type === 'turn/start').data.todos?.length ?? 0
  expect([told.drop('one') && shown(), told.drop('two') && shown(), told.putBack('two') && shown()]).toEqual([
    1, 0, 1,
  ])
})

test('an image that was offloaded while its neighbour was dropped stays so, and the neighbour comes back', () => {
  const told = story()
    .turn('one', { images: 2 })
    .drop('one', { attachment: 0 })
    .offload(1)
    .putBack('one', { attachment: 0 })
  expect(told.prompts[0].message.content.map(({ type, offloaded }) => offloaded ?? type)).toEqual([
    'text',
    'image',
    true,
  ])
})

test('each refusal names its cause', () => {
  const told = orchard().drop('two')
  const seq = (text) => told.seqOf(text)
  const reply = told.nodes.at(-2).seq
  expect(reasonOf(told.plan({ drop: [{ seq: seq('two') }] }))).toBe('already-dropped')
  expect(reasonOf(told.plan({ boundary: seq('two') }))).toBe('already-dropped')
  expect(reasonOf(told.plan({ putBack: [{ seq: seq('one') }] }))).toBe('not-dropped')
  expect(reasonOf(told.plan({ drop: [{ seq: seq('one') }] }, { turn: undefined }))).toBe('needs-turn')
  expect(told.plan({ drop: [{ seq: reply }] }).error.message).toContain('is a reply')
  expect(told.plan({ drop: [{ seq: seq('one'), attachment: 2 }] }).error.message).toContain('It has 2')
  expect(told.plan({ drop: [{ messageId: 'nobody' }] }).error.message).toContain('no prompt or tool result')
  expect(told.plan({ drop: [] }).error.message).toContain('names nothing')
})

test('a fork catches up with what its parent dropped and put back after the cut', () => {
  const parent = orchard().drop('one')
  const seedLength = parent.events.length
  const child = parent.fork()
  parent.putBack('one').drop('two').turn('four').drop('four')
  const fork = { seedLength, createdAt: Infinity }

  expect(missedDrops(child.history, fork, [parent.events.slice(seedLength)])).toMatchObject({
    drop: [{ seq: parent.seqOf('two') }],
    putBack: [{ seq: parent.seqOf('one') }],
  })
  expect(missedDrops(child.history, fork, [[]])).toBeUndefined()
})

test('the commands are dry runs unless told to write, and `replay --brief` gives the sizes', async () => {
  const told = story()
    .turn('one', { tools: [{ output: 'x'.repeat(4000) }] })
    .turn('two')
  const file = scratchHome().store(told)
  const seq = String(told.seqOf('x'.repeat(4000)))
  const brief = async () => (await dshRecall(['replay', file, '--brief'])).stdout
  expect(await brief()).toMatch(new RegExp(`^ *${seq} +tool +1,008 +9\\d% +x`, 'm'))

  expect((await dshRecall(['drop', file, '--seq', seq])).stdout).toContain(
    `Would drop the tool's output at seq ${seq}.`,
  )
  expect(await brief()).toContain('xxx')
  expect((await dshRecall(['drop', file, '--seq', seq, '--write'])).status).toBe(0)
  expect(await brief()).toMatch(new RegExp(`^ *${seq} +tool .*The user removed this output`, 'm'))
  expect((await dshRecall(['put-back', file, '--seq', seq, '--write'])).stdout).toContain('Put back')
  expect(await brief()).toContain('xxx')
})

test('a put-back does not bring back a summary of words that were recalled in between', () => {
  const told = story()
    .turn('one', { tools: [[{}, {}]], steer: 'steer-1' })
    .compact()
  expect(JSON.stringify(told.messages)).toContain('steer-1')
  told.drop('one').recall('steer-1').putBack('one')
  expect(JSON.stringify(told.messages)).not.toContain('steer-1')
})

/** Release 0.2.0 wrote these: a recall past a summary and its undo, an edit, a switch back, and a recall of "four". */
test.for([4, 3, 0])('what release 0.2.0 stored on v%i opens whole, and can be undone', async (version) => {
  const told = await storedStory(`release-0.2.0/v${version}`)
  expect(sent(await opened(told))).toContain('In short.')
  expect(told.history.visibility.prompts).toHaveLength(3)

  expect(promptsOf(await opened(told.undo()))).toEqual(['four'])
  expect(promptsOf(await opened(told.switchTo('edited')))).toEqual(['one', 'edited'])
})
