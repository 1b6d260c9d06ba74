/**
 * The plugin's host half. It declares no `inject` and throws nothing as it loads,
 * because DSH refuses to boot while any plugin has failed or is waiting for a service.
 */
import type { Context } from './dsh/types.ts'
import { followForks } from './forks.ts'
import { followHistories } from './histories.ts'
import { serve } from './http/route.ts'
import { followTitles } from './titles.ts'
import { warn } from './warn.ts'

export const name = 'dsh-recall-kit'

const NEEDED = ['webServer', 'connection', 'typert', 'sessions'] as const

export function apply(ctx: Context): void {
  followHistories(ctx)
  followForks(ctx)
  followTitles(ctx)
  // Going last makes a clash over the route ours to report. The other plugin would throw, and stop the boot.
  ctx.inject(['webServer'], (web) => afterBoot(web, () => web.effect(() => serve(web))))
  afterBoot(ctx, () => {
    const missing = NEEDED.filter((service) => ctx.get(service) === undefined)
    if (missing.length > 0) warn(`recall is off, because this DSH profile lacks: ${missing.join(', ')}`)
  })
}

/** Runs `task` once every plugin has loaded, unless the boot fails or `ctx` is unloaded first. */
function afterBoot(ctx: Context, task: () => unknown): void {
  let loaded = true
  ctx.effect(() => () => (loaded = false))
  const booted = Promise.resolve(ctx.get('loader')?.await())
  void booted.then(
    () => loaded && task(),
    () => 'DSH reports its own failure to boot',
  )
}
