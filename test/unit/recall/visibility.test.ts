import { describe, expect, test } from 'vitest'
import { messageOf, pluginSource, replaceOp, textOf } from '../../../src/log/index.ts'
import { viewOf } from '../../../src/conversation/view.ts'
import { story } from '../../../src/testing/index.ts'

/** For each event of this type but our own, whether it is shown. */
const shown = ({ events, history }, type) =>
  events
    .filter((event) => event.type === type && !history.visibility.isOwn(event.seq))
    .map(({ seq }) => history.visibility.isVisible(seq))

const prompts = ({ events, history }) =>
  events
    .filter((event) => messageOf(event)?.source.kind === 'user' && history.visibility.isVisible(event.seq))
    .map(({ data }) => textOf(data.content))

describe.for([4, 3, 0] as const)('on v%i', (version) => {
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

    test('of earlier messages goes too, unless the tombstone has no turn and leaves it standing', () => {
      const told = () => threeTurns().compact({ keep: 4 })
      expect(rows(told().recall('three'))).toEqual([false, false, false])
      const kept = told().recall('three', { betweenTurns: true })
      expect(rows(kept)).toEqual([true, true, true])
      expect(rows(kept.recall('one'))).toEqual([false, false, false])
    })

    test('that swallowed the message goes, and returns with an undo', () => {
      const told = threeTurns().compact().recall('three')
      expect(rows(told)).toEqual([false, false, false])
      expect(rows(told.undo())).toEqual([true, true, true])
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

  test('a later edit stays for as long as the message that it changed, also in a copy', () => {
    const told = threeTurns().edit('one', 'first').compact().recall('three')
    expect(prompts(told)).toEqual(['two', 'first'])
    expect(prompts(told.recall('one'))).toEqual([])
  })

  test('a replacement by a plugin that we do not know stays in force, and cannot be undone', () => {
    const replace = (told, from, to, text, source) => {
      const seqs = told.nodes
        .filter(({ origin }) => origin >= told.seqOf(from) && origin < to)
        .map(({ seq }) => seq)
      const data = { id: text, role: 'user', content: [{ type: 'text', text }], source }
      const surfaceOp = replaceOp(told.history.format, { start: seqs[0], end: seqs.at(-1) })
      return told.append({ type: 'user/message', data, surfaceOp, sourceEventSeqs: seqs })
    }
    const told = threeTurns().turn('four')
    replace(told, 'one', told.seqOf('one') + 1, 'first', { kind: 'user' })
    replace(told, 'two', told.seqOf('three'), 'gone', pluginSource(told.history.format, 'scissors'))
    expect(told.plan({ undo: true }).ok).toBe(false)

    told.compact().recall('four')
    const said = told.nodes.map(({ message }) => textOf(message.content))
    expect(said.filter((text) => /^(first|one|gone|two|three|four)$/.test(text))).toEqual([
      'first',
      'gone',
      'three',
    ])
    expect(prompts(told)).toEqual(['three', 'first'])
    expect(told.events.findLast(({ type }) => type === 'session/title').data.title).toBe('first')
  })

  describe('the view', () => {
    const idOf = (told, text) => told.events[told.seqOf(text)].data.id

    test('has one notice after five retries, and a count once something is sent', () => {
      const told = story(version).turn('one')
      for (const text of 'abcde') told.turn(text).recall(text)
      const { seq } = told.history.visibility.tombstones.at(-1)
      expect(viewOf(told.history)).toMatchObject({
        notices: [{ seq, boundary: seq, messageId: idOf(told, 'e'), turns: 1 }],
        attempts: [],
        uncounted: { turns: 10, steps: 10 },
      })
      told.turn('f')
      expect(viewOf(told.history)).toMatchObject({
        notices: [],
        attempts: [
          { messageId: idOf(told, 'f'), siblings: Array.from('abcdef', (text) => idOf(told, text)) },
        ],
      })
    })

    test('says that the notice is ending while a sent message waits, and no longer once it is withdrawn', () => {
      const told = threeTurns().recall('two')
      const splice = (change) => {
        told.append({ type: 'agent/inbox/spliced', data: { target: 'next-turn', start: 0, ...change } })
        return viewOf(told.history).notices.map(({ isEnding }) => isEnding)
      }
      const sent = { ...told.events[told.seqOf('two')].data, id: 'again' }
      expect(splice({ inserted: [sent] })).toEqual([true])
      expect(splice({ inserted: [], removedCount: 1, outcome: 'canceled' })).toEqual([undefined])
    })

    test('has no notice after an undo, and the first one again after an undo of that', () => {
      const told = threeTurns().recall('two')
      const { notices } = viewOf(told.history)
      expect(viewOf(told.undo().history).notices).toEqual([])
      expect(viewOf(told.undo(told.history.visibility.tombstones.at(-1).seq).history).notices).toEqual(
        notices,
      )
    })

    test('offers the rest of an undo that was torn', () => {
      const told = threeTurns().recall('two')
      const [{ boundary }] = viewOf(told.history).notices
      told.undo(boundary, { crash: 6 })
      expect(prompts(told)).toEqual(['one', 'two'])
      expect(viewOf(told.history).notices).toMatchObject([
        { boundary, messageId: idOf(told, 'three'), turns: 1 },
      ])
    })

    test('names a turn that has lost its later part', () => {
      const told = story(version).turn('one').turn('two', { steer: 'wait' }).recall('wait')
      const [, second] = told.events.filter(({ type }) => type === 'turn/start')
      expect(viewOf(told.history)).toMatchObject({
        shortened: [second.seq],
        uncounted: { turns: 1, steps: 2 },
      })
    })
  })
})

test('a prompt follows the one before it, also if the system prompt was replaced just before', () => {
  const told = story().turn('one').turn('two', { promptUpdate: 'replace' })
  const { visibility } = told.history
  expect(visibility.promptBefore(told.seqOf('two')).seq).toBe(told.seqOf('one'))
  expect(visibility.promptBefore(told.seqOf('one'))).toBeUndefined()
})
