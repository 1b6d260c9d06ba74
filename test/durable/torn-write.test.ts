import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Story, assertSurvives, histories, story } from '../../src/testing/index.ts'
import { assertAgreesWithModel, grantableRequests } from '../property/agreement.ts'
import { runs } from '../support/property.ts'
import { LAYOUTS, StoredLog } from './stored-log.ts'

/** A file whose last write is the request's. `cutAt` leaves that many bytes of it, and checks what opens. */
function lastWrite(before, request, encoding) {
  const { header, events } = before
  const { value: plan } = before.plan(request)
  const all = [...events, ...plan.events]
  const file = new StoredLog(header, encoding)
  file.append(events)
  const start = readFileSync(file.path).length
  file.append(plan.events)
  const bytes = readFileSync(file.path)

  async function cutAt(byteCount: number) {
    writeFileSync(file.path, bytes.subarray(0, start + byteCount))
    const log = await file.open()
    assert.deepEqual(log.events, all.slice(0, Math.max(log.eventCount, events.length)))
    return log
  }

  /** DSH starts again, and the conversation goes on with two turns and a compaction. */
  async function goOnFrom(byteCount: number) {
    const log = await cutAt(byteCount)
    assertAgreesWithModel(log)
    await file.assertDshAgrees(log)
    // DSH 0.1 has mended the file in its own way.
    await cutAt(byteCount)
    file.mend(log)
    const next = new Story(header, log.events)
      .restart()
      .turn('one more', { tools: [{}] })
      .turn('another')
      .compact()
    file.append(next.events.slice(log.eventCount))
    const reopened = await file.open()
    assert.deepEqual([reopened.problems, reopened.events], [[], next.events])
    assertAgreesWithModel(reopened)
    await file.assertDshAgrees(reopened)
    await assertSurvives(next)
  }

  return { plan, byteCount: bytes.length - start, cutAt, goOnFrom }
}

describe.for(LAYOUTS)('v$version in a $encoding file', ({ version, encoding }) => {
  test('an undo cut at any byte leaves whole events, and DSH goes on from each of them', async () => {
    const before = story(version, { deltaLength: 0 })
      .turn('撤回 🙂', { tools: [{}] })
      .recall('撤回 🙂')
    const { plan, byteCount, cutAt, goOnFrom } = lastWrite(before, { undo: true }, encoding)
    const kept = []
    for (let cut = 0; cut <= byteCount; cut++) kept.push((await cutAt(cut)).eventCount - before.events.length)

    // zstd gives up its one block whole or not at all.
    const { length } = plan.events
    expect(kept).toEqual(kept.toSorted((a, b) => a - b))
    expect([...new Set(kept)]).toEqual(encoding === 'plain' ? [...plan.events.keys(), length] : [0, length])
    for (const count of new Set(kept)) await goOnFrom(kept.lastIndexOf(count))
  })

  test('any history goes on after a recall or an undo that was cut anywhere', async () => {
    const goesOn = fc.asyncProperty(
      histories({ versions: [version] }),
      fc.nat(),
      fc.nat(),
      async (script, pick, cut) => {
        const before = script.play()
        const requests = grantableRequests(before)
        fc.pre(requests.length > 0)
        const { byteCount, goOnFrom } = lastWrite(before, requests[pick % requests.length], encoding)
        await goOnFrom(cut % (byteCount + 1))
      },
    )
    await fc.assert(goesOn, runs(15))
  })
})
