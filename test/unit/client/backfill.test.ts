import { expect, test, vi } from 'vitest'
import { backfill } from '../../../src/plugin/client/dsh/backfill.ts'
import { createStore } from '../../../src/plugin/client/state/store.ts'

test('a page that is hidden whole is filled once the session is open, also if the view came before that', () => {
  const status = createStore({ openState: 'loading', hasMore: true, loadingOlder: false })
  const loadOlder = vi.fn<() => Promise<void>>(async () => {})
  const sieved = createStore({ view: { hidden: [{ from: 5, to: 20 }] }, loaded: [{ seq: 10 }], shown: [] })
  backfill({ ...status, loadOlder }, sieved)
  expect(loadOlder).not.toHaveBeenCalled()

  status.set({ ...status.getSnapshot(), openState: 'open' })
  expect(loadOlder).toHaveBeenCalledOnce()
})
