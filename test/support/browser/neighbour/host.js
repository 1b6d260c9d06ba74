/** Another plugin. It owns `/recall` as a command, and cuts a conversation as dsh-rewind does. */
import { json } from 'node:stream/consumers'

export const inject = ['commands', 'webServer', 'agents']

export function apply(ctx) {
  ctx.commands.register({
    name: 'recall',
    description: 'The neighbour’s own command',
    handler: () => ({ kind: 'success', text: 'The neighbour answered.' }),
  })
  const handler = async (request, response) => {
    const { sessionId, boundary } = await json(request)
    cut(ctx.agents.get(sessionId).session, boundary)
    response.end('{}')
  }
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/neighbour/cut', handler }))
}

function cut(session, startSeq) {
  const shadowed = session.surface.nodes.slice(session.surface.nodes.indexOf(startSeq))
  const content = [{ type: 'text', text: '(empty message)' }]
  session.append(
    'user/message',
    { id: `rewind-${startSeq}`, role: 'user', content, source: { kind: 'dsh-rewind' } },
    { surfaceOp: { op: 'replace', startSeq, endSeq: shadowed.at(-1) }, sourceEventSeqs: shadowed },
  )
}
