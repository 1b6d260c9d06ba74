/** There is one reader and one fold, so all that reads a log agrees, and what is read can be written again. */
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { encodeLog, readLog } from '../../src/log/index.ts'
import { exportLog, historyOf, listSessions, replayLog, searchLogs } from '../../src/offline/index.ts'
import { loadLog } from '../../src/surface-fold/index.ts'
import { Script, histories, story } from '../../src/testing/index.ts'
import { plainText, scratchHome } from '../support/home.ts'
import { inUsualRun, runs } from '../support/property.ts'

async function eventsIn(bytes) {
  const events = []
  const { header, problems } = await readLog(bytes, () => (event) => events.push(event))
  return { header, events, problems }
}

/** The codec does not look at what differs between neighbouring formats, so v1 and v2 borrow their events. */
test.each([
  [0, 0],
  [1, 0],
  [2, 4],
  [3, 4],
  [4, 4],
])('encoding what was read of a v%i log gives its bytes again', async (version, told) => {
  const stories = histories({ versions: [told], maxMoves: 6, otherPlugins: true })
  const property = fc.asyncProperty(stories, fc.constantFrom('plain', 'zstd'), async (script, encoding) => {
    const played = script.play()
    const header = { ...played.header, version }
    const bytes = encodeLog(header, played.events, encoding)
    const read = await eventsIn(bytes)
    expect(read).toEqual({ header: { delegationDepth: 0, ...header }, events: played.events, problems: [] })
    expect(JSON.stringify(await eventsIn(encodeLog(read.header, read.events, encoding)))).toBe(
      JSON.stringify(read),
    )
  })
  await fc.assert(property, runs(25))
})

test('events that were read without their packed chunks are not encoded', async () => {
  const { header, events } = story(0, { deltaLength: 1 }).turn('one')
  const seen = []
  await loadLog(encodeLog(header, events, 'plain'), { observe: () => (event) => seen.push(event) })
  expect(() => encodeLog(header, seen, 'plain')).toThrow(/unpack: true/)
})

const HARMS = {
  lose: () => [],
  garble: (line) => [line.slice(0, 60)],
  repeat: (line) => [line, line],
  uncite: (line) => [line.replace(/,"sourceEventSeqs":\[.*?\](?=[,}])/, '')],
  'lose the message': (line) => [line.replace('"source":', '"sauce":')],
}

test('a recalled message stays out of a replay when the summary that replaced it is lost', async () => {
  const told = story(4)
    .turn('recalled')
    .compact({ keep: 2, summary: 'lost' })
    .compact({ keep: 1 })
    .recall('recalled')
  const lines = plainText(told).split('\n')
  const text = lines.filter((line) => !/"user\/message".*"lost"/.test(line)).join('\n')
  const { ok, messages } = await replayLog(scratchHome().write('session.jsonl', text))
  expect(ok).toBe(false)
  expect(messages.map(({ role }) => role)).toEqual(['system'])
})

test('an unreadable line costs a replay none of the messages around it', async () => {
  const { write } = scratchHome()
  const property = fc.asyncProperty(histories({ otherPlugins: true }), async (script) => {
    const text = plainText(script.play())
    const sound = await replayLog(write('sound.jsonl', text))
    const refused = await replayLog(write('refused.jsonl', text.replace('\n', '\nnot a row\n')))
    expect([sound.ok, refused.ok]).toEqual([true, false])
    // A summary that was written on another path than today's may be left out.
    const said = ({ nodes }) => nodes.filter(({ message }) => !message.source.compactionId)
    expect(said(refused)).toEqual(said(sound))
  })
  // DSH closes the calls that the torn undo has copied.
  const torn = story(4)
    .turn('one', { tools: [[{}, {}]] })
    .recall('one')
    .undo(undefined, { crash: 8 })
    .turn('two')
    .recall('two')
  await fc.assert(property, { ...runs(150), examples: [[{ play: () => torn }]] })
})

test('history, replay, export, search and list agree on a damaged log', async () => {
  const { home, write } = scratchHome()
  const harms = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...Object.keys(HARMS))), { maxLength: 3 })
  const seen = new Set()
  const property = fc.asyncProperty(histories({ maxMoves: 8 }), harms, async (script, harms) => {
    let lines = plainText(script.play()).split('\n')
    for (const [place, harm] of harms) {
      const telling = lines.filter((line) => /surfaceOp|session\/title|turn\/end/.test(line))
      lines = lines.flatMap((line) =>
        line && line === telling[place % telling.length] ? HARMS[harm](line) : line,
      )
    }
    const file = write('sessions/--project--/story/session.jsonl', lines.join('\n'))
    const [replay, history, [listed]] = [
      await replayLog(file),
      await historyOf(file),
      await listSessions({ home }),
    ]
    const exported = async (includeRecalled) =>
      JSON.parse([...(await exportLog(file, { format: 'json', includeRecalled })).text].join(''))

    const prompts = history.entries.filter(({ kind }) => kind === 'prompt')
    const idsOf = (entries) => entries.map(({ id }) => id)
    const shown = (await exported(false)).messages.map(({ seq }) => seq)
    expect(idsOf(prompts.filter(({ seq }) => shown.includes(seq)))).toEqual(
      idsOf(prompts.filter(({ visible }) => visible)),
    )
    const [found] = await Array.fromAsync(searchLogs(/^/, { logs: [file], threads: 1 }))
    const spoken = (await exported(false)).messages.filter(({ parts }) => parts?.length > 0)
    expect(new Set(found?.matches.map(({ seq }) => seq))).toEqual(new Set(spoken.map(({ seq }) => seq)))
    const sent = new Set(replay.nodes.map(({ seq }) => seq))
    const leaked = prompts.filter(({ seq, visible }) => !visible && sent.has(seq))
    expect(idsOf(leaked)).toEqual([])
    expect(listed.title).toBe((await exported(false)).title)
    expect(listed.recalls).toBe(replay.recalls.filter(({ kind }) => kind === 'recall').length)
    seen.add(`${replay.ok ? 'opens' : 'refused'}, ${listed.recalls > 0 ? 'recalled' : 'whole'}`)
  })
  // The second to last row that tells something is the tombstone.
  const lostTombstone = [
    new Script(4, [
      { kind: 'turn', text: '', options: {} },
      { kind: 'recall', pick: 0 },
    ]),
    [[7, 'lose']],
  ]
  await fc.assert(property, { ...runs(150), examples: [lostTombstone] })
  inUsualRun(() => expect(seen.size).toBe(4))
})
