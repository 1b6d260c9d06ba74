import assert from 'node:assert/strict'
import * as fc from 'fast-check'
import { describe, test } from 'vitest'
import { Story, histories } from '../../src/testing/index.ts'
import { assertAgreesWithModel, grantableRequests } from '../property/agreement.ts'
import { runs } from '../support/property.ts'
import { LAYOUTS, StoredLog } from './stored-log.ts'

describe.for(LAYOUTS)('v$version in a $encoding file', ({ version, encoding }) => {
  const scripts = histories({ versions: [version], otherPlugins: version === 4 })

  test('after each move the file opens with the events and the surface that were live', async () => {
    const reopens = fc.asyncProperty(scripts, async (script) => {
      const states = []
      script.play(({ header, events, nodes }) => states.push({ header, events: [...events], nodes }))
      let file: StoredLog | undefined
      let written = 0
      for (const { header, events, nodes } of states) {
        if (file?.header !== header) [file, written] = [new StoredLog(header, encoding), 0]
        file.append(events.slice(written))
        written = events.length
        const log = await file.open()
        assert.deepEqual([log.problems, log.events, log.surface.nodes], [[], events, nodes])
        await file.assertDshAgrees(log)
      }
    })
    await fc.assert(reopens, runs(5))
  })

  test('a recall or an undo decided from the file is the one decided live, and lasts', async () => {
    const lasts = fc.asyncProperty(scripts, fc.nat(), async (script, pick) => {
      const live = script.play()
      const file = new StoredLog(live.header, encoding)
      file.append(live.events)
      const { header, events } = await file.open()
      const requests = grantableRequests(live)
      fc.pre(requests.length > 0)
      const request = requests[pick % requests.length]
      const plan = new Story(header, events).plan(request)
      assert.deepEqual(plan, live.plan(request))

      file.append(plan.value.events)
      const log = await file.open()
      assertAgreesWithModel(log)
      await file.assertDshAgrees(log)
    })
    await fc.assert(lasts, runs(15))
  })
})
