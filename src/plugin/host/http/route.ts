/** The HTTP shell: guard, read, dispatch, reply. */
import type { IncomingMessage } from 'node:http'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import type { GenericSchema } from 'valibot'
import type { History } from '../../../recall/tree/history.ts'
import { contextOf } from '../../../conversation/context.ts'
import { pageOf, storedEventsIn } from '../../../conversation/page.ts'
import { promptTreeOf } from '../../../conversation/prompt-tree.ts'
import { viewOf } from '../../../conversation/view.ts'
import { type Reply, ROUTES } from '../../protocol.ts'
import { findAgent } from '../dsh/agents.ts'
import { turnAway } from '../dsh/guard.ts'
import { SeamError } from '../dsh/seam.ts'
import { dsh } from '../dsh/seams.ts'
import { reportStatus } from '../dsh/status.ts'
import type { Agent, Context, Handler } from '../dsh/types.ts'
import { readChanges } from '../files.ts'
import { readHistory } from '../histories.ts'
import { preview } from '../preview.ts'
import { listAttempts, listPrompts, readFile, readMessages } from '../reading.ts'
import { reasonOf, warn } from '../warn.ts'
import { write } from '../write.ts'
import { readBody } from './body.ts'
import { fail, failAtSeam, statusOf, succeed } from './replies.ts'
import { FILE, MESSAGE, moveBody, NOTHING, PAGE, READ, SESSION, SPANS } from './schemas.ts'

type Route = (ctx: Context, request: IncomingMessage) => Promise<Reply<unknown>>

const ROUTE_AT = new Map<string, Route>([
  [ROUTES.recall, onAgent(moveBody('recall'), write)],
  [ROUTES.undo, onAgent(moveBody('undo'), write)],
  [ROUTES.switch, onAgent(moveBody('switch'), write)],
  [ROUTES.drop, onAgent(moveBody('drop'), write)],
  [ROUTES.putBack, onAgent(moveBody('putBack'), write)],
  [ROUTES.context, onHistory(SESSION, (history) => succeed(contextOf(history)))],
  [ROUTES.preview, onAgent(moveBody(), preview)],
  [ROUTES.prompts, onHistory(SESSION, listPrompts)],
  [ROUTES.attempts, onHistory(MESSAGE, listAttempts)],
  [ROUTES.tree, onHistory(SESSION, (history) => succeed(promptTreeOf(history)))],
  [ROUTES.read, onHistory(READ, readMessages)],
  [ROUTES.changes, onHistory(READ, readChanges)],
  [ROUTES.view, onHistory(SESSION, (history) => succeed(viewOf(history)))],
  [ROUTES.page, onHistory(PAGE, (history, request) => succeed(pageOf(history, request)))],
  [ROUTES.events, onHistory(SPANS, (history, { spans }) => succeed(storedEventsIn(history, spans)))],
  [ROUTES.file, onHistory(FILE, readFile)],
  [ROUTES.status, onHost(reportStatus)],
  [ROUTES.sessions, onRescue(NOTHING, ({ listSessions }) => listSessions)],
  [ROUTES.check, onRescue(SESSION, ({ check }) => check)],
  [ROUTES.repair, onRescue(SESSION, ({ repair }) => repair)],
  [ROUTES.restore, onRescue(SESSION, ({ restore }) => restore)],
  [ROUTES.salvage, onRescue(SESSION, ({ salvage }) => salvage)],
  [ROUTES.export, onRescue(SESSION, ({ download }) => download)],
  [ROUTES.diagnose, onRescue(SESSION, ({ diagnoseTurn }) => diagnoseTurn)],
])

/** A route that needs the session's agent, and so resumes a stored session. */
function onAgent<Body extends { sessionId: string }>(
  schema: GenericSchema<unknown, Body>,
  act: (ctx: Context, agent: Agent, body: Body) => Promise<Reply<unknown>>,
): Route {
  return async (ctx, request) => {
    const body = await readBody(request, schema)
    if (!body.ok) return body
    const agent = await findAgent(ctx, body.value.sessionId)
    return agent.ok ? act(ctx, agent.value, body.value) : agent
  }
}

function onHistory<Body extends { sessionId: string }>(
  schema: GenericSchema<unknown, Body>,
  read: (history: History, body: Body, ctx: Context) => Reply<unknown> | Promise<Reply<unknown>>,
): Route {
  return async (ctx, request) => {
    const body = await readBody(request, schema)
    if (!body.ok) return body
    const history = await readHistory(ctx, body.value.sessionId)
    return history.ok ? read(history.value, body.value, ctx) : history
  }
}

/** Few sessions ever need these routes, so their code costs DSH's start nothing. */
function onRescue<Body>(
  schema: GenericSchema<unknown, Body>,
  pick: (
    routes: typeof import('../rescue/routes.ts'),
  ) => (ctx: Context, body: Body) => Promise<Reply<unknown>>,
): Route {
  return async (ctx, request) => {
    const body = await readBody(request, schema)
    return body.ok ? pick(await import('../rescue/routes.ts'))(ctx, body.value) : body
  }
}

function onHost(read: (ctx: Context) => unknown): Route {
  return async (ctx, request) => {
    const body = await readBody(request, NOTHING)
    return body.ok ? succeed(read(ctx)) : body
  }
}

/**
 * DSH keeps exact and prefix routes apart, and lets an exact one shadow a prefix without a word.
 * Claiming both kinds makes any overlap with another plugin show.
 */
const SEATS = [
  { kind: 'prefix', path: ROUTES.recall },
  ...Object.values(ROUTES).map((path) => ({ kind: 'exact', path }) as const),
] as const

/** Serves all of our paths, or says why it serves none. Returns the way to stop. */
export function serve(ctx: Context): () => void {
  const disposers: (() => void)[] = []
  const dispose = (): void => disposers.splice(0).forEach((release) => release())
  const handler = handlerFor(ctx)
  try {
    for (const seat of SEATS) disposers.push(dsh.addRoute(ctx, { ...seat, handler }))
  } catch (error) {
    dispose()
    warn(`recall is off. If another plugin serves ${ROUTES.recall}, remove it and restart DSH`, error)
  }
  return dispose
}

function handlerFor(ctx: Context): Handler {
  return async (request, response) => {
    const reply = await answer(ctx, request).catch(failure)
    // Discard the rest of the body. A caller that is blocked on sending it would never read the reply.
    request.resume()
    const bytes = reply.ok && reply.value instanceof Readable && reply.value
    response.writeHead(statusOf(reply), {
      'content-type': bytes ? 'application/octet-stream' : 'application/json; charset=utf-8',
      'cache-control': 'no-store',
      allow: 'POST',
    })
    if (bytes)
      await pipeline(bytes, response).catch((error: unknown) => warn('a file was not sent whole', error))
    else response.end(JSON.stringify(reply))
  }
}

function failure(error: unknown): Reply<never> {
  warn('a request failed', error)
  return error instanceof SeamError
    ? failAtSeam('INTERNAL', error.message, error.seam)
    : fail('INTERNAL', reasonOf(error))
}

async function answer(ctx: Context, request: IncomingMessage): Promise<Reply<unknown>> {
  const refusal = turnAway(ctx, request)
  if (refusal) return refusal
  if (request.method !== 'POST') return fail('METHOD_NOT_ALLOWED', 'Use POST.')
  const route = ROUTE_AT.get(new URL(request.url ?? '', 'http://localhost').pathname)
  return route?.(ctx, request) ?? fail('BAD_REQUEST', `The routes are ${Object.values(ROUTES).join(', ')}.`)
}
