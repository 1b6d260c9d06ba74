import type { Reply } from '../../protocol.ts'
import { busy, fail, NO_SESSION, succeed } from '../http/replies.ts'
import { dsh } from './seams.ts'
import { checkWritable } from './status.ts'
import type { Agent, Context } from './types.ts'

const REFUSALS = {
  'not-found': NO_SESSION,
  subagent: fail('subagent-owned', "A subagent's session cannot be changed."),
  'writer-held': busy('writer-held'),
}

/** The session's live agent, with all that a write needs of it. A stored session is resumed. */
export async function findAgent(ctx: Context, sessionId: string): Promise<Reply<Agent>> {
  const agent = await dsh.resolveAgent(ctx, sessionId)
  if (typeof agent === 'string') return REFUSALS[agent]
  checkWritable(ctx, agent)
  return succeed(agent)
}
