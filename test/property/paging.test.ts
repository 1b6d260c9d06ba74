/** A page that skips hidden events draws what one that fetches them all would. */
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { pageOf } from '../../src/conversation/page.ts'
import { viewOf } from '../../src/conversation/view.ts'
import { GapFiller, lastSeqOf, withGaps } from '../../src/plugin/client/dsh/gaps.ts'
import { Sieve } from '../../src/plugin/client/dsh/sieve.ts'
import { isHidden } from '../../src/plugin/client/state/views.ts'
import { joinSpans, spansOfSeqs, subtractSpans } from '../../src/recall/tree/spans.ts'
import { Script, histories, story } from '../../src/testing/index.ts'
import { inUsualRun, runs } from '../support/property.ts'

/** The sieve passes every one of these, and a page needs only some of the hidden ones. */
const DRAWS_NO_ROW = ['agent/inbox/spliced', 'system/message', 'request/header']

function windowOf({ history, events }, messages: number) {
  const window = []
  for (let before = events.length; before > 0; before = window[0].seq) {
    const page = pageOf(history, { before, messages })
    window.unshift(...(page ? withGaps(page, before) : events.slice(0, before)))
  }
  return window
}

/** For each change to a queue that is shown, the messages that it takes out. */
function claimsOf(view, events) {
  const queues = { 'next-turn': [], 'next-step': [] }
  return events.flatMap(({ type, seq, data }) => {
    if (type !== 'agent/inbox/spliced') return []
    const taken = queues[data.target].splice(data.start, data.removedCount ?? 0, ...data.inserted)
    return isHidden(view, seq) ? [] : [taken]
  })
}

test('the pages join up, miss nothing that the view wants, and sieve to the same events', async () => {
  let withGap = 0
  const scripts = histories({ otherPlugins: true, drops: true, maxMoves: 14 })
  const property = fc.property(scripts, fc.integer({ min: 1, max: 6 }), ({ moves }, messages) => {
    const told = new Script(4, moves).play()
    const view = viewOf(told.history)
    const window = windowOf(told, messages)
    if (window.length < told.events.length) withGap++
    expect(window.map(({ seq }) => seq)).toEqual(
      window.map((_, at) => (at ? lastSeqOf(window[at - 1]) + 1 : 0)),
    )

    const gaps = new GapFiller('story', expect.unreachable)
    const entries = window.map((event) => ({ event }))
    expect(gaps.missing(entries, view)).toEqual([])
    const fetched = gaps.filled(entries).map(({ event }) => event)
    const drawn = (events) => {
      const sieve = new Sieve(view)
      const passed = events.flatMap((event) => sieve.pass({ event })).map(({ event }) => event)
      return passed.filter(({ type, seq }) => !DRAWS_NO_ROW.includes(type) || !isHidden(view, seq))
    }
    expect(drawn(fetched)).toEqual(drawn(told.events))
    expect(claimsOf(view, fetched)).toEqual(claimsOf(view, told.events))
  })
  await fc.assert(property, runs(150))
  inUsualRun(() => expect(withGap).toBeGreaterThan(0))
})

test('the view hides and counts what a look at each event would, in every format', async () => {
  const property = fc.property(histories({ otherPlugins: true, drops: true, maxMoves: 14 }), (script) => {
    const { history } = script.play()
    const { events, visibility } = history
    const view = viewOf(history)
    const seqs = events.map(({ seq }) => seq)
    expect(seqs.filter((seq) => isHidden(view, seq))).toEqual(
      seqs.filter((seq) => !visibility.isVisible(seq)),
    )
    const hiddenStarts = (start: string) =>
      events
        .filter(({ type }) => type === 'step/end')
        .map((end) => events.findLast(({ type, seq }) => type === start && seq < end.seq).seq)
        .filter((seq) => !visibility.isVisible(seq))
    expect(view.uncounted).toEqual({
      turns: new Set(hiddenStarts('turn/start')).size,
      steps: hiddenStarts('step/start').length,
    })
  })
  await fc.assert(property, runs(100))
})

test('no switch, and no drop that is put back, adds to what a page fetches', () => {
  const told = story().turn('first').turn('apple').turn('apple 2').recall('apple').turn('pear').turn('pear 2')
  const browse = () => told.switchTo('apple').switchTo('pear').drop('pear').putBack('pear')
  const fetched = () => windowOf(told, 50).length
  browse()
  const once = fetched()
  for (let done = 0; done < 10; done++) browse()
  expect(fetched()).toBe(once)
})

test('subtracting spans is subtracting their seqs', async () => {
  const seqs = fc.uniqueArray(fc.nat(20))
  const property = fc.property(seqs, seqs, (all, holes) => {
    const left = all.filter((seq) => !holes.includes(seq)).toSorted((a, b) => a - b)
    expect(subtractSpans(spansOfSeqs(all), spansOfSeqs(holes))).toEqual(
      joinSpans(left.map((seq) => ({ from: seq, to: seq + 1 }))),
    )
  })
  await fc.assert(property, runs(150))
})
