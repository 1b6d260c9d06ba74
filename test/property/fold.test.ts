import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { encodeLog } from '../../src/log/index.ts'
import {
  Fold,
  deriveMessages,
  emptySurface,
  evolve,
  foldSurface,
  loadLog,
  rebuild,
} from '../../src/surface-fold/index.ts'
import { histories, story } from '../../src/testing/index.ts'
import { opened } from '../support/dsh/judge.ts'
import { Session, interruptedTurnClosers } from '../support/dsh/published.ts'
import { runs } from '../support/property.ts'

test('the fold event by event equals the whole fold, as of any seq', async () => {
  const agrees = fc.property(histories({ otherPlugins: true }), (script) => {
    const { header, events, history } = script.play()
    let surface = emptySurface(header.version)
    for (const event of events) {
      const before = surface
      surface = evolve(surface, event)
      if (surface !== before) assert.deepEqual(surface, foldSurface(header.version, events, event.seq))
    }
    assert.deepEqual(surface, rebuild(header, events))
    assert.deepEqual(surface, history.surface)
  })
  await fc.assert(agrees, runs(60))
})

test("on v0, DSH's published Session has our nodes and messages, restored or appended to live", async () => {
  const agrees = fc.property(histories({ versions: [0], otherPlugins: true }), (script) => {
    const { header, events } = script.play()
    const ours = rebuild(header, events)
    const live = Session.create(header.id)
    for (const { type, data, surfaceOp, sourceEventSeqs } of events) {
      live.append(type, data, surfaceOp && { surfaceOp, ...(sourceEventSeqs && { sourceEventSeqs }) })
    }
    for (const session of [live, Session.create(header.id, events, header)]) {
      expect([...session.surface.nodes]).toEqual(ours.nodes.map(({ seq }) => seq))
      expect(session.deriveMessages()).toEqual(deriveMessages(ours))
    }
  })
  await fc.assert(agrees, runs(60))
})

test("a story's restart closes a turn with the events that DSH's own code does", () => {
  const crashed = story(0).turn('Look', { tools: [[{}, {}]], end: 'open' })
  const theirs = interruptedTurnClosers(crashed.events)
  const ours = crashed.restart().events.slice(theirs[0].seq, -1)
  const withoutTimeAndText = (events) =>
    JSON.stringify(events, (key, value) => (key === 'time' || key === 'text' ? undefined : value))
  expect(JSON.parse(withoutTimeAndText(ours))).toEqual(JSON.parse(withoutTimeAndText(theirs)))
})

test('any rest of a history passes checkAppend, which leaves no trace whatever it is given', async () => {
  const stories = histories({ otherPlugins: true })
  const property = fc.property(stories, fc.nat(), fc.nat(), (script, cut, skipped) => {
    const { header, events } = script.play()
    const rest = events.slice(cut % events.length)
    const before = events.slice(0, -rest.length)
    const fold = new Fold(header, before)
    const stateOf = (each) => [each.nodes.toArray(), each.turns, each.problems, each.eventCount]
    const errorOf = (problem) => (problem?.severity === 'error' ? problem : undefined)

    expect(errorOf(fold.checkAppend(rest))).toBeUndefined()
    fold.checkAppend(rest.toSpliced(skipped % rest.length, 1).map(({ seq: _seq, ...draft }) => draft))
    assert.deepEqual(stateOf(fold), stateOf(new Fold(header, before)))
    for (const event of rest) fold.accept(event)
    assert.deepEqual(stateOf(fold), stateOf(new Fold(header, events)))
  })
  await fc.assert(property, runs(100))
})

test('wherever a v4 log is cut off, resuming it gives the messages that DSH 0.2 derives', async () => {
  const property = fc.asyncProperty(
    histories({ versions: [4], maxMoves: 4 }),
    fc.nat(),
    async (script, cut) => {
      const { header, events } = script.play()
      fc.pre(!header.isSeeded)
      const ends = events.filter(({ type }) => /^(tool|assistant)\//.test(type)).concat(events.at(-1))
      const bytes = encodeLog(header, events.slice(0, ends[cut % ends.length].seq + 1), 'plain')
      const { surface } = await loadLog(bytes, { resume: true })
      expect(deriveMessages(surface)).toEqual((await opened(bytes)).messages)
    },
  )
  await fc.assert(property, runs(40))
})
