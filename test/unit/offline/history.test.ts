import { describe, expect, test } from 'vitest'
import { historyOf } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
import { dshRecall } from '../../support/cli.ts'
import { scratchHome } from '../../support/home.ts'

/** Each entry as a line, with prompts by their text and changes by their place among the changes. */
async function linesOf(session) {
  const { entries } = await historyOf(scratchHome().store(session))
  const changes = entries.filter(({ kind }) => kind !== 'prompt').map(({ seq }) => seq)
  const texts = (seqs) => seqs.map((seq) => entries.find((entry) => entry.seq === seq).text).join()
  return entries.map(({ kind, text, writer, removed, restored, visible, removedBy }) => {
    const what = kind === 'prompt' ? text : `${kind} by ${writer} -[${texts(removed)}] +[${texts(restored)}]`
    return removedBy
      ? `${what} ${visible ? 'within' : 'hidden by'} ${changes.indexOf(removedBy.seq) + 1}`
      : what
  })
}

describe.for([4, 0])('on v%i', (version) => {
  const abc = () =>
    story(version)
      .turn('a', { tools: [{}], prune: true })
      .turn('b')
      .turn('c')

  test('nested recalls each keep their own prompts', async () => {
    expect(await linesOf(abc().recall('c').recall('b'))).toEqual([
      'a',
      'b hidden by 2',
      'c hidden by 1',
      'recall by dsh-recall-kit -[c] +[] hidden by 2',
      'recall by dsh-recall-kit -[b] +[]',
    ])
  })

  test('an undo brings prompts back, and removes those that came since', async () => {
    expect(await linesOf(abc().recall('c').turn('d').undo())).toEqual([
      'a',
      'b',
      'c',
      'recall by dsh-recall-kit -[c] +[] hidden by 2',
      'd hidden by 2',
      'undo by dsh-recall-kit -[d] +[c]',
    ])
  })

  test('a compacted prompt stays visible, and a recall past the compaction takes the summary away', async () => {
    const summarised = 'compaction by dsh -[a,b,c] +[]'
    expect(await linesOf(abc().compact())).toEqual(['a within 1', 'b within 1', 'c within 1', summarised])
    expect(await linesOf(abc().compact().recall('c'))).toEqual([
      'a',
      'b',
      'c hidden by 2',
      `${summarised} hidden by 2`,
      'recall by dsh-recall-kit -[c] +[]',
    ])
  })

  test("other plugins' edits, cuts and recalls are told apart", async () => {
    expect(await linesOf(abc().edit('a', 'A').deleteTurn('b').rewind('c'))).toEqual([
      'a hidden by 1',
      'b hidden by 2',
      'c hidden by 3',
      'edit by dsh-edit-turn -[a] +[]',
      'cut by dsh-delete-turn -[b] +[]',
      'recall by dsh-rewind -[c] +[]',
    ])
  })
})

test('the table is a tree of attempts, and undo takes the seq of any of them', async () => {
  const session = story()
    .turn('a')
    .turn('b1')
    .turn('c1')
    .recall('c1')
    .turn('c2')
    .recall('b1')
    .turn('b2')
    .turn('d')
  const file = scratchHome().store(session)
  const tree = async () =>
    (await dshRecall(['history', file])).stdout.match(/(?<=prompt {2})(?:[│┌] )*(?:\[.*?\] )?\w+/g)
  expect(await tree()).toEqual(['a', '┌ [1/2] b1', '│ ┌ [1/2] c1', '│ [2/2] c2', '[2/2] b2', 'd'])
  const undone = await dshRecall(['undo', file, '--seq', `${session.seqOf('c1')}`, '--write'])
  expect(undone).toMatchObject({ status: 0 })
  expect(await tree()).toEqual(['a', '┌ [2/2] b2', '│ d', '[1/2] b1', '┌ [2/2] c2', '[1/2] c1'])
})

test.for([4, 3, 0])(
  'each turn of a v%i log has its tokens and errors, and ours is no turn',
  async (version) => {
    const session = story(version)
      .turn('a', { retries: 2, tools: [{ isError: true }] })
      .turn('b', { end: 'failed' })
      .turn('c', { end: 'stopped' })
      .recall('a')
      .undo()
      .turn('d', { end: 'open' })
    const file = scratchHome().store(session)
    const turns = (await historyOf(file)).entries.flatMap(({ turn }) => turn ?? [])
    const [first, second] = session.events.flatMap(({ data }) => data.usage ?? [])
    const { error } = session.events.find(({ data }) => data.reason?.error).data.reason
    expect(turns).toMatchObject([
      {
        reason: 'completed',
        retries: 2,
        toolErrors: 1,
        usage: {
          inputTokens: first.inputTokens + second.inputTokens,
          outputTokens: first.outputTokens + second.outputTokens,
        },
      },
      { reason: 'error', error: { code: error.code, message: error.message } },
      { reason: 'aborted' },
      { reason: null },
    ])
    const { stdout } = await dshRecall(['history', file])
    for (const words of ['2 calls retried, 1 tool error', `failed: ${error.message}`, 'stopped', 'not ended'])
      expect(stdout).toContain(words)
  },
)
