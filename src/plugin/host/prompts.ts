import type { IncomingMessage } from 'node:http'
import { messageOf } from '../../log/messages.ts'
import type { ListedPrompt, Reply } from '../protocol.ts'
import { readSessionBody } from './body.ts'
import type { Context } from './dsh.ts'
import { historyOf } from './histories.ts'
import { succeed } from './replies.ts'
import { findAgent } from './seams.ts'

/** Every human message that can be recalled, newest first. */
export async function listPrompts(ctx: Context, request: IncomingMessage): Promise<Reply<ListedPrompt[]>> {
  const body = await readSessionBody(request)
  if (!body.ok) return body
  const agent = await findAgent(ctx, body.value.sessionId)
  if (!agent.ok) return agent
  const history = historyOf(agent.value.session)
  const prompts = history.visibility.prompts.map(({ seq, id }) => {
    const event = history.eventAt(seq)
    return { id, content: (event && messageOf(event)?.content) ?? [] }
  })
  return succeed(prompts.reverse())
}
