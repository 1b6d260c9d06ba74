/** Another plugin. It owns `/recall` as a command, and writes the tombstones of dsh-recall 0.1. */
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

function cut(session, boundary) {
  const shadowed = session.surface.nodes.slice(session.surface.nodes.indexOf(boundary))
  const end = shadowed.at(-1)
  const source = { kind: 'model', provider: 'dsh-recall', model: 'recall' }
  const message = {
    id: `recall-${session.events.length}-${boundary}`,
    role: 'assistant',
    content: [],
    source,
  }
  session.append(
    'assistant/message',
    { turn: session.events[end].data.turn, recall: { boundary, end }, message },
    { surfaceOp: { op: 'replace', start: boundary, end }, sourceEventSeqs: shadowed },
  )
}
