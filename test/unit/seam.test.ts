/** What no real DSH can be made to do cheaply. `test/e2e/seams.test.ts` has the rest. */
import * as v from 'valibot'
import { expect, onTestFinished, test, vi } from 'vitest'
import { helpful, noting, via } from '../../src/plugin/host/dsh/seam.ts'

const withSchedule = (schedule) => ({ get: (name) => (name === 'schedule' ? schedule : undefined) })
const catalog = (terms) =>
  helpful(
    'schedules',
    terms,
    via('schedule.catalog', (schedule) => schedule.catalog()),
  )
const UNCHECKED = [{ seam: 'schedule.catalog', topic: 'schedules' }]

vi.spyOn(console, 'warn').mockImplementation(() => undefined)

test('a helpful seam that never answers is given up', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const ctx = withSchedule({ catalog: () => new Promise(() => undefined) })
  const asked = noting(() => catalog({ resolves: v.array(v.unknown()) })(ctx))
  await vi.runAllTimersAsync()
  expect(await asked).toEqual([undefined, UNCHECKED])
})

test('a method that has become async, and rejects, leaves no rejection for DSH to exit on', async () => {
  const ctx = withSchedule({ catalog: () => Promise.reject(new Error('no')) })
  const seam = catalog({ gives: v.array(v.unknown()) })
  expect(await noting(async () => seam(ctx))).toEqual([undefined, UNCHECKED])
  await expect.poll(() => seam.status(ctx, {}).reason).toBe("DSH's schedule.catalog failed: no")
})

test('a service that the profile lacks is unchecked only if the log shows that DSH had it', async () => {
  const ctx = withSchedule(undefined)
  expect(await noting(async () => catalog({})(ctx))).toEqual([undefined, []])
  expect(await noting(async () => catalog({ expected: true })(ctx))).toEqual([undefined, UNCHECKED])
  expect(catalog({}).status(ctx, {}).state).toBe('not-offered')
})

test('the reason for another shape says what was expected, and does not quote what came', async () => {
  const ctx = withSchedule({ catalog: () => [{ title: 'my secret' }] })
  const seam = catalog({ gives: v.array(v.object({ title: v.number() })) })
  expect(await seam(ctx)).toBeUndefined()
  expect(seam.status(ctx, {})).toMatchObject({
    state: 'failed',
    reason: "DSH's schedule.catalog gave another shape: expected number at 0.title",
  })
})
