/** DSH's own HTTP API, which its page uses. DSH 0.1.2 respelled it. */
import { randomUUID } from 'node:crypto'
import type { Dsh } from './dsh.ts'

/** `method` is spelled as `session/create`, on every line. Throws if DSH refuses. */
export async function callApi(dsh: Dsh, method: string, request: object) {
  const spelled = (dsh.line.name === '0.1.0' ? firstSpelling : laterSpelling)(
    method.replace('.', '/'),
    request,
  )
  const envelope = { type: 'client-request', rpcId: randomUUID(), ...spelled }
  const { status, result } = await dsh.post(`/api/${spelled.method}`, envelope)
  if (!result?.ok) throw new Error(`${method} failed: ${JSON.stringify(result?.error ?? { status })}`)
  return result.value
}

/** A method that acts on an agent takes its arguments as they are. */
const isOnAgent = (request: object) => 'agentId' in request

function firstSpelling(method: string, request: object) {
  if (isOnAgent(request)) return { method, payload: { args: request } }
  return { method: method.replace('/', '.'), payload: request }
}

function laterSpelling(method: string, request: object) {
  if (isOnAgent(request)) return { method, payload: { args: request } }
  if (method === 'session/list') return { method, payload: { args: { _request: request } } }
  const id = method === 'session/prompt' && { requestId: randomUUID() }
  return { method, payload: { args: { request: { ...id, ...request } } } }
}

const EVERY = 1_000_000

/** Every event of a session, as the page gets them. */
export async function readEvents(dsh: Dsh, sessionId: string) {
  if (dsh.line.name === '0.1.0') {
    const { events } = await callApi(dsh, 'session/history', { sessionId, maxMessages: EVERY })
    return events.map(({ event }) => event)
  }
  const page = (throughSeq: number) =>
    callApi(dsh, 'session/page', { address: { kind: 'session', sessionId }, throughSeq, maxMessages: EVERY })
  // A page has to name its last event. Only the refusal of one that ends too late says which that is on every line.
  const refusal = await page(Number.MAX_SAFE_INTEGER).catch((error) => error)
  const lastSeq = /past cursor (-?\d+)/.exec(refusal.message)?.[1]
  if (lastSeq === undefined) throw refusal
  return (await page(Number(lastSeq))).records.map(({ event }) => event)
}

export async function readSummary(dsh: Dsh, sessionId: string) {
  const { items } = await callApi(dsh, 'session/list', {})
  return items.find((item) => item.sessionId === sessionId)
}

export async function readProjections(dsh: Dsh, sessionId: string) {
  if (dsh.line.name === '0.2') return (await callApi(dsh, 'session/projections', { sessionId })).values
  if (dsh.line.name !== '0.1.0') return (await readSummary(dsh, sessionId)).projections.values
  return (await callApi(dsh, 'session/history', { sessionId, maxMessages: 1 })).projections.values
}

export function runCommand(dsh: Dsh, agentId: string, line: string) {
  const attachments = dsh.line.format === 0 ? 'images' : 'submittedAttachments'
  return callApi(dsh, 'commands/execute', { agentId, line, [attachments]: [] })
}
