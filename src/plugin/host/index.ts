/**
 * The plugin's host half. It declares no `inject` and throws nothing as it loads,
 * because DSH refuses to boot while any plugin has failed or is waiting for a service.
 */
import { screenToolHistory, whileLoaded } from './dsh/hooks.ts'
import { dsh } from './dsh/seams.ts'
import type { Context } from './dsh/types.ts'
import { followDate } from './follow/date.ts'
import { followForks } from './follow/forks.ts'
import { followReads } from './follow/reads.ts'
import { followReports } from './follow/reports.ts'
import { followSkills } from './follow/skills.ts'
import { followTitles } from './follow/titles.ts'
import { followUploads } from './follow/uploads.ts'
import { followHistories } from './histories.ts'
import { serve } from './http/route.ts'
import { followSubagents } from './origins.ts'

export const name = 'dsh-recall-kit'

export function apply(ctx: Context): void {
  // These keep earlier recalls in force, so a profile with no web server, such as `headless`, needs them too.
  followHistories(ctx)
  followSubagents(ctx)
  followForks(ctx)
  followReports(ctx)
  followReads(ctx)
  followDate(ctx)
  followSkills(ctx)
  screenToolHistory(ctx)
  followTitles(ctx)
  followUploads(ctx)
  // Claim the routes after every other plugin has. If two want the same one, the later gets an error: we catch and
  // report it, where another plugin would throw and stop DSH's boot.
  ctx.inject(['webServer'], (web) => afterBoot(web, () => web.effect(() => serve(web))))
}

/** Runs `task` once every plugin has loaded, unless the boot fails or `ctx` is unloaded first. */
function afterBoot(ctx: Context, task: () => unknown): void {
  const isLoaded = whileLoaded(ctx)
  void Promise.resolve(dsh.boot(ctx)).then((isUp = true) => isUp && isLoaded() && task())
}
