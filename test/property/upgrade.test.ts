import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatOf } from '../../src/log/index.ts'
import { renumber } from '../../src/log/renumber.ts'
import { checkUpgrade } from '../../src/log/rules/log-rules.ts'
import { visibility } from '../../src/recall/index.ts'
import { Story, histories } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'
import { assertAgreesWithModel, everyRequest, wordsIn } from './agreement.ts'
import { PlainModel } from './plain-model.ts'
import { messageIn } from './transcript.ts'

/** Moves seqs as the upgrade does: chunks go, and a new event follows each request header. */
function renumbered({ header, events }) {
  const kept = events
    .filter(({ type }) => type !== 'assistant/chunk')
    .map((event) => (event.type === 'assistant/message' ? { ...event, sourceEventSeqs: [] } : event))
    .flatMap((event) =>
      event.type === 'request/header' ? [event, { ...event, type: 'plan/mode', data: {} }] : event,
    )
  const newSeq = (seq) => kept.findIndex((event) => event.seq === seq)
  const moved = kept.map((event, seq) => ({ ...renumber(event, newSeq, formatOf(header)), seq }))
  const seedLength = header.seedLength && { seedLength: newSeq(header.seedLength) }
  return { newSeq, story: new Story({ ...header, ...seedLength }, moved) }
}

/** The upgrade's last step gives each plugin's messages a source kind of its own. */
function withV4Source(event) {
  const { kind, plugin, ...rest } = event.data.source ?? {}
  if (plugin !== 'dsh-recall-kit') return event
  return { ...event, data: { ...event.data, source: { kind: `${kind}:${plugin}`, ...rest } } }
}

test("a v0 history with recalls and undos keeps the upgrade's rules", async () => {
  const keepsRules = fc.property(histories({ versions: [0], maxMoves: 16 }), (script) => {
    const { header, events } = script.play()
    expect(checkUpgrade(header, events)).toEqual([])
  })
  await fc.assert(keepsRules, runs(150))
})

test('tombstones mean the same after seqs are renumbered, and can still be undone', async () => {
  const meansTheSame = fc.property(histories({ versions: [0], otherPlugins: true }), (script) => {
    const old = script.play()
    const before = new PlainModel(old.events)
    const { story, newSeq } = renumbered(old)
    const after = assertAgreesWithModel(story)
    expect(after.transcript).toEqual(before.transcript)
    const standing = (model) => model.messages.filter((seq) => model.stands(seq))
    expect(standing(after)).toEqual(standing(before).map(newSeq))

    expect(visibility(story.events.map(withV4Source)).tombstones).toMatchObject(
      old.history.visibility.tombstones.map(({ kind, seq, target }) => ({
        kind,
        seq: newSeq(seq),
        target: newSeq(target),
      })),
    )
    // The call ids of copies are made from seqs, so only the words can be compared.
    const content = ({ value, error }) =>
      error?.code ??
      value.events.filter((event) => event.surfaceOp).map((event) => wordsIn(messageIn(event).content))
    for (const request of everyRequest(old.events, before)) {
      const moved = request.switch ? request : { ...request, boundary: newSeq(request.boundary) }
      expect(content(story.plan(moved))).toEqual(content(old.plan(request)))
    }
  })
  await fc.assert(meansTheSame, runs(60))
})
