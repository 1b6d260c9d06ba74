import { describe, expect, test } from 'vitest'
import { historyOf } from '../../../src/offline/index.ts'
import { story } from '../../../src/testing/index.ts'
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
