/** Users' logs hold these rows for good. A release may write other ones, but has to go on reading these. */
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { encodeBatch, textOf } from '../../../src/log/index.ts'
import { loadLog } from '../../../src/surface-fold/index.ts'
import { Story, story } from '../../../src/testing/index.ts'

const fixture = (version) =>
  readFileSync(new URL(`../../fixtures/recalled.v${version}.jsonl`, import.meta.url))

async function open(version) {
  const events = []
  const { header, problems } = await loadLog(fixture(version), {
    observe: () => (event) => events.push(event),
  })
  expect(problems).toEqual([])
  return new Story(header, events)
}

const PRUNE_AND_TOMBSTONE = {
  4: [
    '{"type":"compaction/prune","seq":21,"time":1,"data":{"shadowedRange":{"start":17,"end":18},"shadowedSeqs":[17,18],"shadowedTokenCount":26}}',
    '{"type":"user/message","seq":22,"time":1,"surfaceOp":{"op":"replace","startSeq":17,"endSeq":18},"sourceEventSeqs":[17,18],"data":{"id":"recall-ID","role":"user","content":[{"type":"text","text":"<system-reminder>There is nothing to act on here.</system-reminder>"}],"source":{"kind":"plugin:dsh-recall-kit","form":"notice","summary":"Recalled message"}}}',
  ],
  0: [
    '{"type":"compaction/prune","seq":20,"time":1,"data":{"shadowedRange":{"start":16,"end":17},"shadowedSeqs":[16,17],"shadowedTokenCount":26}}',
    '{"type":"user/message","seq":21,"time":1,"surfaceOp":{"op":"replace","start":16,"end":17},"sourceEventSeqs":[16,17],"data":{"id":"recall-ID","role":"user","content":[{"type":"text","text":"<system-reminder>There is nothing to act on here.</system-reminder>"}],"source":{"kind":"plugin","plugin":"dsh-recall-kit","form":"notice","summary":"Recalled message"}}}',
  ],
}

describe.for([4, 0] as const)('on v%i', (version) => {
  test('a recall is stored as exactly these two rows', () => {
    const told = story(version, { deltaLength: 0 }).turn('one').turn('two')
    const { events } = told.plan({ boundary: told.seqOf('two') }, { id: 'ID', time: 1 }).value
    expect(encodeBatch(told.header, events, 'plain').toString().split('\n')).toEqual([
      ...PRUNE_AND_TOMBSTONE[version],
      '',
    ])
  })

  test('each tombstone of the stored log is what would be written today', async () => {
    const { header, events, history } = await open(version)
    const tombstones = [...history.visibility.replacements.values()].filter(({ kind }) => kind !== 'summary')
    expect(tombstones.map(({ kind }) => kind)).toEqual(['recall', 'undo', 'recall', 'recall'])
    for (const { kind, seq, target, time } of tombstones) {
      const before = new Story(header, events.slice(0, seq - 1))
      expect(before.plan({ undo: kind === 'undo', boundary: target }, { time }).value.events).toEqual(
        events.slice(seq - 1, seq + 1),
      )
    }
  })

  test('the stored log shows its prompts, and its carry can be recalled into', async () => {
    const told = await open(version)
    expect(told.history.visibility.prompts.map(({ seq }) => textOf(told.events[seq].data.content))).toEqual([
      'one',
      'two',
    ])
    const carry = textOf(told.recall('two').nodes.at(-1).message.content)
    expect(carry).toContain('{"role":"user","text":"one"')
    expect(carry).not.toContain('"two"')
  })
})

test('the line that the model sees warns of changed files only if tools ran', () => {
  const line = (told) => textOf(told.recall('two').nodes.at(-1).message.content)
  expect(
    line(
      story()
        .turn('one', { tools: [{}] })
        .turn('two'),
    ),
  ).toContain('nothing to act on')
  expect(
    line(
      story()
        .turn('one')
        .turn('two', { tools: [{}] }),
    ),
  ).toContain('Files may have changed')
})
