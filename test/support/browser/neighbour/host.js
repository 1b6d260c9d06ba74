/**
 * Another plugin. It owns `/recall` as a command, and cuts a conversation as dsh-rewind does.
 * It also continues a failed turn, as DSH does after 0.2.1-rc.3.
 */
import { json } from 'node:stream/consumers'

export const inject = ['commands', 'webServer', 'agents']

export function apply(ctx) {
  ctx.commands.register({
    name: 'recall',
    description: 'The neighbour’s own command',
    handler: () => ({ kind: 'success', text: 'The neighbour answered.' }),
  })
  for (const [path, act] of Object.entries({ '/neighbour/cut': cut, '/neighbour/retry': retry })) {
    const handler = async (request, response) => {
      const { sessionId, boundary } = await json(request)
      act(ctx.agents.get(sessionId), boundary)
      response.end('{}')
    }
    ctx.effect(() => ctx.webServer.register({ kind: 'exact', path, handler }))
  }
}

/** The turn logs `agent/retry` in the place of a message. */
function retry(agent) {
  const { session } = agent
  const source = { kind: 'retry' }
  const append = session.append.bind(session)
  let step
  session.append = (type, data, ...options) => {
    if (type === 'step/start') step = data
    if (type !== 'user/message' || data.source.kind !== source.kind) return append(type, data, ...options)
    delete session.append
    return append('agent/retry', { ...step, inputId: data.id, source })
  }
  agent.followup({ id: crypto.randomUUID(), role: 'user', content: [], source })
}

function cut({ session }, startSeq) {
  const shadowed = session.surface.nodes.slice(session.surface.nodes.indexOf(startSeq))
  const content = [{ type: 'text', text: '(empty message)' }]
  session.append(
    'user/message',
    { id: `rewind-${startSeq}`, role: 'user', content, source: { kind: 'dsh-rewind' } },
    { surfaceOp: { op: 'replace', startSeq, endSeq: shadowed.at(-1) }, sourceEventSeqs: shadowed },
  )
}
