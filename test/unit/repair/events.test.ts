import { describe, expect, test } from 'vitest'
import { encodeLog, formatOf, renumber } from '../../../src/log/index.ts'
import { Story, story } from '../../../src/testing/index.ts'
import { conversationOf, insert } from '../../support/harms.ts'
import { repaired } from '../../support/repair.ts'

const HALF = '\udc3e'

describe.each([0, 3, 4])('format v%i', (version) => {
  const twoTurns = () =>
    story(version)
      .turn('one')
      .turn('two', { tools: [{}] })
  const { header } = twoTurns()
  const shared = twoTurns().events
  const added = (log: Story) => log.events.slice(shared.length)

  // On v4 the type may be a later DSH's: see later-dsh.test.ts.
  test.runIf(version < 4)(
    "another plugin's event type is marked ignorable, or cleared where the upgrade refuses that too",
    async () => {
      const draft = { type: 'message-edit/version', data: { of: 'one' } }
      const result = await repaired(twoTurns().append(draft).fork().turn('three'))
      expect(result).toMatchObject({ kinds: ['foreign-type'], left: [] })
      expect(result.events[shared.length]).toMatchObject(
        version === 0
          ? { type: 'agent/inbox/spliced', data: { inserted: [] } }
          : { ...draft, ignorable: true },
      )
    },
  )

  test('an unknown type that changes the surface is left', async () => {
    const result = await repaired(twoTurns().append({ type: 'note/message', data: {}, surfaceOp: 'append' }))
    expect(result).toMatchObject({
      ok: false,
      kinds: [],
      obstacle: expect.stringContaining('"note/message"'),
    })
  })

  test('turns that repeat a number are counted anew, and a pruned result keeps the turn of its original', async () => {
    const clean = twoTurns()
      .turn('three', { tools: [{}], retries: 1 })
      .turn('four', { prune: true, compact: { keep: 1 } })
    const events = clean.events.map((event) =>
      event.data.turn > 2 ? { ...event, data: { ...event.data, turn: event.data.turn - 1 } } : event,
    )
    expect(await repaired({ header, events })).toMatchObject({
      found: ['R11'],
      kinds: ['turn-numbers'],
      events: clean.events,
    })
  })

  describe('two writers', () => {
    const clean = twoTurns().turn('three')
    const marker = added(twoTurns().restart())

    test.each([0, 1, 4])(
      "a resume marker that lands after %i of the other's rows is dropped",
      async (count) => {
        const events = clean.events.toSpliced(shared.length + count, 0, ...marker)
        expect(await repaired({ header, events })).toMatchObject({
          found: ['D5'],
          kinds: ['two-writers'],
          events: clean.events,
        })
      },
    )

    test.each([0, 1, 2])(
      'the closers of a turn that was still running are dropped, %i rows late',
      async (count) => {
        const running = twoTurns().turn('three', { tools: [{}] })
        const cut = running.events.findLastIndex(({ type }) => type === 'tool/call') + 1
        const closers = new Story(header, running.events.slice(0, cut)).restart().events.slice(cut)
        const result = await repaired({
          header,
          events: running.events.toSpliced(cut + count, 0, ...closers),
        })
        expect(result.events).toEqual(running.events)
      },
    )

    test('a batch that was written twice is kept once', async () => {
      expect((await repaired({ header, events: [...clean.events, ...added(clean)] })).events).toEqual(
        clean.events,
      )
    })

    test('turns by both are all kept, in the order of the file', async () => {
      const first = twoTurns().turn('three')
      const firstPart = added(first)
      const second = twoTurns()
        .restart()
        .turn('four', { tools: [{}] })
        .turn('five')
        .recall('five')
      const rest = added(first.turn('six', { tools: [{}] })).slice(firstPart.length)
      const { events, left } = await repaired({
        header,
        events: [...shared, ...firstPart, ...added(second), ...rest],
      })

      expect(left).toEqual([])
      const { sent, stored } = conversationOf({ header, events })
      const words = (messages) =>
        JSON.stringify(messages).match(/(?<="text":")(?:one|two|three|four|five|six)/g)
      expect(words(sent)).toEqual(['one', 'two', 'three', 'four', 'six'])
      expect(words(stored)).toEqual(['one', 'two', 'three', 'four', 'five', 'six'])
    })

    test('the log is left if both wrote into one turn', async () => {
      const [first, second] = [twoTurns().turn('three', { end: 'open' }), twoTurns().turn('four')]
      const result = await repaired({ header, events: [...first.events, ...added(second)] })
      expect(result).toMatchObject({ kinds: [], obstacle: expect.stringContaining('wrote into one turn') })
    })

    test.each(['recall', 'rewind'])(
      "a %s does not take the other's turn, which it never saw",
      async (cut) => {
        const result = await repaired({ header, events: [...clean.events, ...added(twoTurns()[cut]('two'))] })
        expect(result.left).toEqual([])
        const prompts = result.dsh.messages.filter(({ source }) => source.kind === 'user')
        expect(prompts.map(({ content }) => content[0].text)).toEqual(['one', 'three'])
      },
    )

    test('the log is left if a recall would hide a turn that the other wrote since', async () => {
      const [first, second] = [twoTurns().turn('three'), twoTurns().turn('four', { tools: [{}] })]
      const events = [...first.events, ...added(second)]
      const [firstCount, secondCount] = [first.events.length, second.events.length]
      events.push(...first.turn('five').events.slice(firstCount))
      events.push(...second.recall('four').events.slice(secondCount))
      expect(await repaired({ header, events })).toMatchObject({
        kinds: [],
        obstacle: expect.stringContaining('cannot be told which'),
      })
    })

    test('the log is left if either of them may have written a recall', async () => {
      const [first, second] = [twoTurns().turn('three'), twoTurns().turn('four')]
      expect(second.events).toHaveLength(first.events.length)
      const events = [...first.events, ...added(second)]
      events.push(...first.recall('three').events.slice(second.events.length))
      expect(await repaired({ header, events })).toMatchObject({
        kinds: [],
        obstacle: expect.stringContaining('cannot be told which'),
      })
    })

    test('rows that have overtaken each other go back to their places', async () => {
      const events = clean.events.with(1, clean.events[2]).with(2, clean.events[1])
      expect(await repaired({ header, events })).toMatchObject({ kinds: ['row-order'], events: clean.events })
    })

    test('missing events are not papered over', async () => {
      const result = await repaired({ header, events: clean.events.toSpliced(1, 1) })
      expect(result).toMatchObject({
        ok: false,
        kinds: [],
        obstacle: expect.stringContaining('from seq 1 to 1 are missing'),
      })
    })
  })

  describe('a lone surrogate', () => {
    const tell = (half: string) =>
      story(version, { deltaLength: 1 })
        .turn(`paw ${half}`, { tools: [{ output: `🐾${half}` }], reply: `🐾 and ${half}🐾` })
        .turn('two', { prune: true })

    test('becomes U+FFFD in messages and their streams, while pairs that are split over deltas stay', async () => {
      expect(await repaired(tell(HALF))).toMatchObject({
        found: ['H4'],
        left: [],
        events: tell('\ufffd').events,
      })
    })

    test('in a request header is mended', async () => {
      const events = shared.map((event) =>
        event.type === 'request/header'
          ? JSON.parse(JSON.stringify(event).replace('The bash', '\\udc3e'))
          : event,
      )
      expect(await repaired({ header, events })).toMatchObject({
        found: ['H4'],
        kinds: ['surrogate'],
        left: [],
      })
    })

    test('that was recalled is no problem, but is mended before an undo can bring it back', async () => {
      const log = twoTurns().turn(HALF).recall(HALF)
      expect(await repaired(log)).toMatchObject({ found: [], kinds: ['surrogate', 'surrogate'] })
    })
  })

  test('a call that is still running is no problem', async () => {
    expect((await repaired(twoTurns().turn('three', { tools: [{}], end: 'open' }))).found).toEqual([])
  })

  test('an empty prompt is reported, and no words are put in it', async () => {
    expect(await repaired(twoTurns().turn(' '))).toMatchObject({ kinds: [], left: ['H3'] })
  })
})

test('a log that stays refused is told of its harms too', async () => {
  const log = story(4).turn(' ').append({ type: 'mine/message', data: {}, surfaceOp: 'append' })
  expect(await repaired(log)).toMatchObject({ ok: false, left: ['S1', 'H3'] })
})

test('one fault with no remedy keeps the others from being written', async () => {
  const log = story(3)
    .turn('one')
    .append({ type: 'mine/own', data: {} }, { type: 'mine/message', data: {}, surfaceOp: 'append' })
  expect(await repaired(log)).toMatchObject({
    ok: false,
    kinds: [],
    obstacle: expect.stringContaining('mine/message'),
  })
})

test('renumbering follows the references that no load rule checks', () => {
  const receipt = 'session-log-deepseek/delivery-accepted'
  const moved = (type, data) =>
    renumber({ type, seq: 9, time: 0, data }, (seq) => seq + 10, formatOf({ version: 4 })).data

  expect(moved('command/run', { name: 'rewind', args: ' @7 chat' })).toEqual({
    name: 'rewind',
    args: ' @17 chat',
  })
  expect(moved('command/run', { name: 'plan', args: ' @7' })).toEqual({ name: 'plan', args: ' @7' })
  expect(moved('user/message', { source: { originalSeq: 3 } })).toEqual({ source: { originalSeq: 13 } })
  expect(moved(receipt, { sessionFormatVersion: 4, throughSeq: 8 }).throughSeq).toBe(18)
  expect(moved(receipt, { sessionFormatVersion: 3, throughSeq: 8 }).throughSeq).toBe(8)
})

test('ranges of seqs are still ranges after renumbering', async () => {
  const log = story(4).turn('one')
  const note = (id) => ({
    type: 'user/message',
    surfaceOp: 'append',
    data: { id, role: 'user', content: [{ type: 'text', text: id }], source: { kind: 'notes' } },
  })
  const start = log.events.length
  log.append(note('a'), note('b'), note('c'))
  log.append({
    ...note('d'),
    surfaceOp: { op: 'replace', startSeq: start, endSeq: start + 2 },
    sourceEventSeqs: [start, start + 1, start + 2],
  })
  const { data } = log.events.findLast(({ type }) => type === 'assistant/message')
  const harmed = insert(log, start, [{ type: 'assistant/message', surfaceOp: 'append', data }])

  const { bytes } = await repaired(encodeLog(harmed.header, harmed.events, 'plain'))
  expect(bytes.toString()).toContain(`"sourceEventSeqs":[[${start + 5},${start + 7}]]`)
})
