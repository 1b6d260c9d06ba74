import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { deriveMessages, emptySurface, evolve, foldSurface, rebuild } from '../../src/surface-fold/index.ts'
import { histories, story } from '../../src/testing/index.ts'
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
