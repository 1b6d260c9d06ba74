/** How the seams stand, as far as that can be told without using them. */
import { realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { SeamStatus, Status } from '../../protocol.ts'
import { note, type Seam, SeamError, spare } from './seam.ts'
import { dsh, writing } from './seams.ts'
import type { Agent, Context } from './types.ts'

/** An agent's own seams are looked at on the newest live one. */
export function reportStatus(ctx: Context): Status {
  const agent = dsh.liveAgents(ctx)?.at(-1)
  const planMode = agent && dsh.planMode(ctx, agent)
  return { dsh: dshVersion(ctx) ?? null, seams: survey(ctx, dsh, agent, planMode) }
}

/** Throws if a seam that a write needs is missing. */
export function checkWritable(ctx: Context, agent: Agent): void {
  const missing = survey(ctx, writing, agent).find(({ state }) => state === 'missing')
  if (missing) throw new SeamError(missing.seam, 'is missing')
}

/** Notes the helpful seams that a write would have to do without. */
export function noteMissing(ctx: Context, agent: Agent): void {
  for (const status of survey(ctx, dsh, agent, dsh.planMode(ctx, agent))) {
    if (status.kind === 'helpful' && status.state === 'missing') note(status)
  }
}

function survey(ctx: Context, seams: Record<string, Seam>, agent?: Agent, planMode?: object): SeamStatus[] {
  return Object.values(seams).map((seam) => seam.status(ctx, { agent, session: agent?.session, planMode }))
}

/** DSH takes its own version from this package. Before 0.2, only the running script shows where it is installed. */
function dshVersion(ctx: Context): string | undefined {
  return spare('other', () => {
    const require = createRequire(dsh.installedAt(ctx) ?? realpathSync(process.argv[1] ?? ''))
    return (require('@deepseek-ai/dsh-app-boot/package.json') as { version: string }).version
  })
}
