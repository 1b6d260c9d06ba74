import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { previewRecall } from '../../src/recall/index.ts'
import { deriveMessages, rebuild } from '../../src/surface-fold/index.ts'
import { assertEventsSurvive, assertSurvives, histories } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import { assertAgreesWithModel, everyRequest, grantableRequests, hiddenWords, wordsIn } from './agreement.ts'
import { PlainModel } from './plain-model.ts'
import { isCarry, isOurs } from './transcript.ts'

const messagesOf = ({ header, events }) => deriveMessages(rebuild(header, events))

/** Runs `law` on generated stories, each with one request that has to succeed. */
function assertForEachRequest(law, { otherPlugins = true, numRuns = 100 } = {}) {
  const holds = fc.asyncProperty(histories({ otherPlugins }), fc.nat(), async (script, pick) => {
    const story = script.play()
    const model = new PlainModel(story.events)
    const requests = grantableRequests(story.events, model)
    fc.pre(requests.length > 0)
    await law(story, requests[pick % requests.length], model)
  })
  return fc.assert(holds, runs(numRuns))
}

const carryOut = (story, { undo, boundary }, options?) =>
  undo ? story.undo(boundary, options) : story.recall(boundary, options)

test('a recall or an undo survives a restart, the next turn, a compaction and the upgrade', async () => {
  await assertForEachRequest((story, request) => assertSurvives(carryOut(story, request)), {
    otherPlugins: false,
  })
})

test('so do its events where a plugin host appends them', async () => {
  const recallNewest = (story) =>
    story.plan({ boundary: story.history.visibility.lastPrompt?.seq }).value?.events ?? []
  await assertEventsSurvive(recallNewest, runs(40))
})

test('recalling a node leaves exactly the nodes before it, and one line', async () => {
  const holds = fc.property(histories({ otherPlugins: true }), (script) => {
    const story = script.play()
    const { header, events, nodes } = story
    for (const [index, { seq, origin, message }] of nodes.entries()) {
      if (seq !== origin || !['user', 'model'].includes(message.source.kind)) continue
      const after = rebuild(header, [...events, ...story.plan({ messageId: message.id }).value.events]).nodes
      expect(after.slice(0, -1)).toEqual(nodes.slice(0, index))
      expect(after.at(-1).message.content).toEqual([
        { type: 'text', text: expect.stringMatching(/^<system-reminder>[A-Za-z .]+<\/system-reminder>$/) },
      ])
    }
  })
  await fc.assert(holds, runs(50))
})

test('deciding changes nothing, whether the request is granted or refused', async () => {
  const holds = fc.property(histories({ otherPlugins: true }), (script) => {
    const story = script.play()
    const snapshot = () =>
      JSON.stringify([story.events, story.history.surface, story.history.visibility.notices])
    const before = snapshot()
    for (const request of everyRequest(story.events, new PlainModel(story.events))) {
      const plan = story.plan(request)
      expect(Object.keys(plan)).toEqual(['ok', plan.ok ? 'value' : 'error'])
      expect(previewRecall(story.history, request).error).toEqual(plan.error)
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

test('the preview counts the prompts that then go and return', async () => {
  await assertForEachRequest((story, request, before) => {
    const { value: preview } = previewRecall(story.history, request)
    const after = new PlainModel(carryOut(story, request).events)
    const prompts = after.messages.filter((seq) => story.events[seq].type === 'user/message')
    const onlyIn = (one, other) => prompts.filter((seq) => one.stands(seq) && !other.stands(seq)).length
    expect(preview).toMatchObject({
      removedTurns: onlyIn(before, after),
      restoredTurns: onlyIn(after, before),
    })
    expect(preview.carry !== null).toBe(isCarry(messagesOf(story).at(-1)))
  })
})

test('an automatic title keeps no recalled word, and a typed one stays', async () => {
  await assertForEachRequest((story, request) => {
    const title = () => story.events.findLast(({ type }) => type === 'session/title').data
    const before = title()
    const hidden = hiddenWords(carryOut(story, request).events, new PlainModel(story.events))
    expect(wordsIn(title().title).filter((word) => hidden.includes(word))).toEqual([])
    expect(before.source.kind === 'user' ? before : title()).toBe(title())
  })
})

test('an undo at once gives back what the model knew and what people saw', async () => {
  await assertForEachRequest((story, request, before) => {
    const { seq } = story.plan(request).value
    const after = assertAgreesWithModel(carryOut(story, request).undo(seq))
    expect(after.transcript).toEqual(before.transcript)
    expect(after.visibleRows.slice(0, -1)).toEqual(before.visibleRows)
  })
})

test('repeated recall and undo do not grow the history', async () => {
  const contents = (story) => messagesOf(story).map(({ content }) => content)
  const newestTombstone = ({ nodes }) => nodes.findLast(({ message }) => isOurs(message)).seq
  await assertForEachRequest(
    (story, request) => {
      const round = () => contents(carryOut(story, request).undo(newestTombstone(story)))
      const first = round()
      expect(round()).toEqual(first)
      for (let times = 0; times < 4; times++) story.undo(newestTombstone(story))
      expect(contents(story)).toEqual(first)
    },
    { numRuns: 80 },
  )
})

test('a crash between the prune event and the tombstone takes nothing back, and harms nothing later', async () => {
  await assertForEachRequest(
    async (story, request) => {
      const before = messagesOf(story)
      carryOut(story, request, { crash: true })
      expect(story.events.slice(-2).map(({ type }) => type)).toEqual(['compaction/prune', 'session/end-seed'])
      expect(messagesOf(story)).toEqual(before)
      assertAgreesWithModel(
        story
          .turn('one more', { tools: [{}] })
          .turn('and another')
          .compact(),
      )
      assertAgreesWithModel(carryOut(story, request))
      await assertSurvives(story)
    },
    { otherPlugins: false, numRuns: 50 },
  )
})

test("a prompt's inbox copy, command and turn header are shown exactly when it is", async () => {
  const holds = fc.property(histories(), (script) => {
    const { events, history } = script.play()
    const model = new PlainModel(events)
    for (const seq of model.messages.filter((seq) => events[seq].type === 'user/message')) {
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
