import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { rebuild } from '../../src/surface-fold/index.ts'
import { histories } from '../../src/testing/index.ts'
import { runs } from '../support/property.ts'

test('every generated history loads, with the surface that it had live', async () => {
  const loads = fc.property(histories({ otherPlugins: true }), (script) => {
    const { header, events, nodes } = script.play()
    expect(rebuild(header, events).nodes).toEqual(nodes)
  })
  await fc.assert(loads, runs(300))
})
