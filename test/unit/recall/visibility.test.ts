import { describe, expect, test } from 'vitest'
import { messageOf, replaceOp, textOf } from '../../../src/log/index.ts'
import { shapesVisibility, visibility } from '../../../src/recall/index.ts'
import { story } from '../../../src/testing/index.ts'

/** For each event of this type, whether it is shown. */
const shown = ({ events, history }, type) =>
  events.filter((event) => event.type === type).map(({ seq }) => history.visibility.isVisible(seq))

const prompts = ({ events, history }) =>
  events
    .filter((event) => messageOf(event)?.source.kind === 'user' && history.visibility.isVisible(event.seq))
    .map(({ data }) => textOf(data.content))

describe.for([4, 0] as const)('on v%i', (version) => {
  const threeTurns = () => story(version).turn('one').turn('two').turn('three')

  test('two recalls leave the turn between them', () => {
    const told = threeTurns().recall('two').turn('four').turn('five').recall('five')
    expect(prompts(told)).toEqual(['one', 'four'])
    expect(told.history.visibility.notices.map(({ removed }) => removed.length)).toEqual([2, 1])
  })

  test('an undo brings the rows back, and hides the recall and the turns since', () => {
    const told = threeTurns().recall('two').turn('four').undo()
    expect(prompts(told)).toEqual(['one', 'two', 'three'])
    expect(told.history.visibility.notices).toMatchObject([
      { kind: 'undo', removed: [{}], restored: [{}, {}] },
    ])
  })

  test('the command that submitted a message goes and returns with it', () => {
    const told = story(version)
      .turn('one', { command: 'plan' })
      .turn('two', { command: 'plan' })
      .recall('two')
    expect([shown(told, 'command/run'), shown(told, 'command/done')]).toEqual([
      [true, false],
      [true, false],
    ])
    expect(shown(told.undo(), 'command/run')).toEqual([true, true])
  })

  test('a command that was only running when the message was queued stays', () => {
    const run = { commandId: 'c', name: 'export', args: '', source: { kind: 'user' } }
    const told = story(version)
      .turn('one')
      .append({ type: 'command/run', data: run })
      .turn('two')
      .recall('two')
    expect(shown(told, 'command/run')).toEqual([true])
  })

  test("a message's inbox copy goes with it, though it comes before a reply that stays", () => {
    const told = story(version).turn('one', { steer: 'wait' }).recall('wait')
    const copies = told.events.filter(({ data }) => data.inserted?.length > 0)
    expect(copies.map(({ seq }) => told.history.visibility.isVisible(seq))).toEqual([true, false])
    expect(shown(told, 'assistant/message')).toEqual([true, false])
  })

  test('a turn header goes only if its turn is left empty', () => {
    const told = () => story(version).turn('one').turn('two', { reply: 'hello' })
    expect(shown(told().recall('two'), 'turn/start')).toEqual([true, false])
    expect(shown(told().recall('hello'), 'turn/start')).toEqual([true, true])
  })

  test('a turn that was stopped before any output leaves nothing', () => {
    const told = story(version).turn('one').turn('two', { end: 'stopped-at-once' }).recall('two')
    expect([shown(told, 'turn/start'), shown(told, 'turn/end')]).toEqual([
      [true, false],
      [true, false],
    ])
  })

  describe('a later compaction', () => {
    const rows = (told) =>
      ['command/run', 'compaction/summary', 'compaction/end'].flatMap((type) => shown(told, type))

    test('of earlier messages stays, with its command', () => {
      expect(rows(threeTurns().compact({ keep: 4 }).recall('three'))).toEqual([true, true, true])
    })

    test('that swallowed the message goes, and returns with an undo', () => {
      const told = threeTurns().compact().recall('three')
      expect(rows(told)).toEqual([false, false, false])
      expect(rows(told.undo())).toEqual([true, true, true])
    })

    test('stays while the model has its summary in a carry', () => {
      const told = threeTurns().compact({ keep: 4 }).recall('one').undo().recall('three')
      expect(textOf(told.nodes.at(-1).message.content)).toContain('summary-')
      expect(rows(told)).toEqual([true, true, true])
      expect(rows(told.recall('one'))).toEqual([false, false, false])
    })
  })

  test("another plugin's cut in the middle hides only what it removed, whatever is undone", () => {
    expect(prompts(threeTurns().deleteTurn('two').recall('one').undo())).toEqual(['one', 'three'])
  })

  test('of cuts within cuts, the oldest is what removed a message', () => {
    const told = threeTurns().turn('four').turn('five').deleteTurn('three')
    const inner = told.events.at(-1)
    const covered = told.nodes.filter(
      ({ origin }) => origin >= told.seqOf('two') && origin < told.seqOf('five'),
    )
    const [start, end] = [covered[0].seq, covered.at(-1).seq]
    const surfaceOp = replaceOp(told.history.format, { start, end })
    told.append({
      type: inner.type,
      data: inner.data,
      surfaceOp,
      sourceEventSeqs: covered.map(({ seq }) => seq),
    })
    const outer = told.events.at(-1)

    const removers = ['one', 'two', 'three', 'four', 'five', inner.seq, outer.seq].map(
      (target) => told.history.visibility.removerOf(told.seqOf(target))?.seq,
    )
    expect(removers).toEqual([undefined, outer.seq, inner.seq, outer.seq, undefined, outer.seq, undefined])
  })

  test("another plugin's cut to the end can be undone", () => {
    expect(prompts(threeTurns().rewind('two').undo())).toEqual(['one', 'two', 'three'])
  })

  test('a later edit stays for as long as the message that it changed, also in a carry', () => {
    const told = threeTurns().edit('one', 'first').compact().recall('three')
    expect(prompts(told)).toEqual(['two', 'first'])
    expect(prompts(told.recall('one'))).toEqual([])
  })

  test('a deleted edit is hidden in a tail that lacks the edit before it', () => {
    const { events } = threeTurns().edit('two', 'second').edit('two', '2nd').deleteTurn('two')
    expect(visibility(events.slice(-2)).isVisible(events.at(-2).seq)).toBe(false)
  })

  test('events that do not shape visibility can be left out', () => {
    const { events, history } = threeTurns()
      .compact({ keep: 4 })
      .turn('four', { command: 'plan' })
      .recall('three')
    const page = visibility(events.filter(shapesVisibility))
    expect(events.filter(({ seq }) => page.isVisible(seq) !== history.visibility.isVisible(seq))).toEqual([])
  })
})
