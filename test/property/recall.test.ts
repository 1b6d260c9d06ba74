import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { viewOf } from '../../src/conversation/view.ts'
import { previewRecall } from '../../src/recall/index.ts'
import { deriveMessages, rebuild } from '../../src/surface-fold/index.ts'
import { Story, assertEventsSurvive, assertSurvives, histories } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import {
  assertAgreesWithModel,
  carryOut,
  everyRequest,
  grantableRequests,
  hiddenWords,
  wordsIn,
} from './agreement.ts'
import { PlainModel } from './plain-model.ts'
import { isCopy, messageIn, sent } from './transcript.ts'

const messagesOf = ({ header, events }) => deriveMessages(rebuild(header, events))

/** Runs `law` on generated stories, each with one request that has to succeed. */
function assertForEachRequest(law, { otherPlugins = true, numRuns = 80 } = {}) {
  const holds = fc.asyncProperty(histories({ otherPlugins }), fc.nat(), async (script, pick) => {
    const story = script.play()
    const requests = grantableRequests(story)
    fc.pre(requests.length > 0)
    await law(story, requests[pick % requests.length], new PlainModel(story.events))
  })
  return fc.assert(holds, runs(numRuns))
}

test('a recall, an undo or a switch survives a restart, the next turn, a compaction and the upgrade', async () => {
  await assertForEachRequest((story, request) => assertSurvives(carryOut(story, request)), {
    otherPlugins: false,
  })
})

test('whatever is planned by default can be appended to a live session, whose agent numbers its own turns', async () => {
  const anyGranted = (story) =>
    everyRequest(story.events)
      .map((request) => story.plan(request, { turn: undefined }))
      .findLast(({ ok }) => ok)?.value.events ?? []
  await assertEventsSurvive(anyGranted, runs(40))
})

test('a plan for a turn that the agent has opened is the whole turn without its ends', async () => {
  await assertForEachRequest((story, request) => {
    const options = { id: 'id', time: 1 }
    const [start, ...rest] = story.plan(request, options).value.events
    expect(story.append(start).plan(request, { ...options, turn: 'open' }).value.events).toEqual(
      rest.slice(0, -1),
    )
  })
})

test('deciding changes nothing, whether the request is granted or refused', async () => {
  const holds = fc.property(histories({ otherPlugins: true }), (script) => {
    const story = script.play()
    const { events, history } = story
    const snapshot = () =>
      JSON.stringify([events, history.fold.nodes.toArray(), history.fold.turns, viewOf(history)])
    const before = snapshot()
    for (const request of everyRequest(events)) {
      const plan = story.plan(request)
      expect(Object.keys(plan)).toEqual(['ok', plan.ok ? 'value' : 'error'])
      expect(previewRecall(history, request).error).toEqual(plan.error)
    }
    expect(snapshot()).toBe(before)
  })
  await fc.assert(holds, runs(50))
})

test('earlier events are untouched, and each tool call is still followed by its result', async () => {
  await assertForEachRequest((story, request) => {
    const before = structuredClone(story.events)
    carryOut(story, request)
    assert.deepEqual(story.events.slice(0, before.length), before)
    let waiting = []
    for (const { source, content } of messagesOf(story)) {
      expect(source.callId).toBe(waiting.shift())
      if (source.kind === 'model')
        waiting = content.filter(({ type }) => type === 'tool-call').map(({ id }) => id)
    }
    expect(waiting).toEqual([])
  })
})

test('before v4 no call id is used twice, and on v4 a copy keeps its call ids', async () => {
  await assertForEachRequest((story, request) => {
    const { events, header } = carryOut(story, request)
    const ids = events.filter(({ type }) => type === 'tool/call').map(({ data }) => data.callId)
    const isWrong = (id, index) => (header.version < 4 ? ids.indexOf(id) < index : !/^call_\d+_\d+$/.test(id))
    expect(ids.filter(isWrong)).toEqual([])
  })
})

test('the preview counts the prompts that then go and return, and the copies', async () => {
  await assertForEachRequest((story, request, before) => {
    const { value: preview } = previewRecall(story.history, request)
    const { events } = story.plan(request).value
    const after = new PlainModel(carryOut(story, request).events)
    const onlyIn = (one, other) =>
      [...after.attempts.keys()].filter((seq) => one.stands(seq) && !other.stands(seq))
    expect(preview).toMatchObject({
      removedTurns: onlyIn(before, after).length,
      restoredTurns: onlyIn(after, before).length,
      copies: events.filter((event) => event.surfaceOp === 'append' && isCopy(messageIn(event))).length,
    })
  })
})

test('an automatic title keeps no recalled word, and a typed one stays', async () => {
  await assertForEachRequest((story, request) => {
    const title = () => story.events.findLast(({ type }) => type === 'session/title')?.data
    const before = title()
    fc.pre(before !== undefined)
    const hidden = hiddenWords(carryOut(story, request).events, new PlainModel(story.events))
    expect(wordsIn(title().title).filter((word) => hidden.includes(word))).toEqual([])
    // A branch's title is stored as if it had been typed, but is made of its parent's.
    const isTyped = before.source.kind === 'user' && !before.title.endsWith('(1)')
    expect(isTyped ? before : title()).toBe(title())
  })
})

test('an undo at once gives back what the model knew and what people saw', async () => {
  await assertForEachRequest((story, request, before) => {
    const { seq } = story.plan(request).value
    const after = assertAgreesWithModel(carryOut(story, request).undo(seq))
    expect([after.transcript, after.prompts]).toEqual([before.transcript, before.prompts])
  })
})

test('going back and forth does not grow the history', async () => {
  const undoNewest = (story) => story.undo(story.history.visibility.tombstones.at(-1).seq)
  await assertForEachRequest((story, request) => {
    const round = () => messagesOf(undoNewest(undoNewest(story))).map(sent)
    carryOut(story, request)
    const first = round()
    expect([round(), round()]).toEqual([first, first])
  })
})

test('a write that is cut after any event harms nothing, and asking again mends it', async () => {
  await assertForEachRequest(
    async (story, request) => {
      const { events, seq } = story.plan(request).value
      const whole = new PlainModel([...story.events, ...events])
      const lastMessage = events.findLast(({ surfaceOp }) => surfaceOp)
      for (let crash = 0; crash < events.length; crash++) {
        const torn = carryOut(new Story(story.header, story.events), request, { crash })
        assertAgreesWithModel(torn)
        const isDone = events[crash].seq > lastMessage.seq
        const mended = assertAgreesWithModel(isDone ? torn : carryOut(torn, request))
        expect([mended.transcript, mended.prompts], `cut after ${crash}`).toEqual([
          whole.transcript,
          whole.prompts,
        ])
        if (events[crash].seq === seq + 2) await assertSurvives(torn)
      }
    },
    { otherPlugins: false, numRuns: 25 },
  )
})

test("the page's view hides exactly what is not visible, and has a notice only until the next prompt", async () => {
  const holds = fc.property(histories({ otherPlugins: true }), (script) => {
    const story = script.play()
    const { hidden } = viewOf(story.history)
    const isHidden = ({ seq }) => hidden.some(({ from, to }) => from <= seq && seq < to)
    expect(story.history.events.filter(isHidden)).toEqual(
      story.history.events.filter(({ seq }) => !story.history.visibility.isVisible(seq)),
    )
    expect(viewOf(story.turn('next').history).notices).toEqual([])
    expect(viewOf(story.recall('next').history).notices).toMatchObject([{ turns: 1 }])
  })
  await fc.assert(holds, runs(60))
})

test("a prompt's inbox copy, command and turn header are shown exactly when it is", async () => {
  const holds = fc.property(histories(), (script) => {
    const { events, history } = script.play()
    const model = new PlainModel(events)
    for (const seq of model.attempts.keys()) {
      const copy = events.findIndex(({ data }) => data.inserted?.[0]?.id === events[seq].data.id)
      const command = events[copy - 1]?.type === 'command/run' ? [copy - 1, copy + 1] : []
      const opensTurn = events[copy].data.target === 'next-turn'
      const header = opensTurn
        ? [events.findIndex((event) => event.seq > copy && event.type === 'turn/start')]
        : []
      for (const companion of [copy, ...command, ...header]) {
        expect(history.visibility.isVisible(companion), `seq ${companion}`).toBe(model.stands(seq))
      }
    }
  })
  await fc.assert(holds, runs(150))
})
