import type { Failure, Reply } from '../../protocol.ts'
import type { RepairRefusal } from '../../rescue-protocol.ts'

type PlainFailure = Extract<Failure, { details?: { seam: string } }>
type BusyFailure = Extract<Failure, { code: 'agent-busy' }>

const STATUS: Record<Failure['code'], number> = {
  BAD_REQUEST: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  'subagent-owned': 403,
  'session-not-found': 404,
  'message-not-found': 404,
  'file-not-found': 404,
  METHOD_NOT_ALLOWED: 405,
  'agent-busy': 409,
  'history-changed': 409,
  'repair-refused': 409,
  PAYLOAD_TOO_LARGE: 413,
  UNSUPPORTED_MEDIA_TYPE: 415,
  'recall-rejected': 422,
  'log-unreadable': 422,
  INTERNAL: 500,
}

const BUSY: Record<BusyFailure['details']['reason'], string> = {
  running: 'The agent is running. Wait for it, or send `stop: true`.',
  compacting: 'The conversation is being compacted. Try again when that ends.',
  queued: 'Messages are waiting in the queue. Remove them, or send `discardQueued: true`.',
  'writer-held': 'Another DSH process has this session open.',
  closing: 'DSH is closing this session. Try again in a moment.',
}

export const statusOf = (reply: Reply<unknown>): number => (reply.ok ? 200 : STATUS[reply.error.code])

export const succeed = <Value>(value: Value): Reply<Value> => ({ ok: true, value })

export const fail = (code: PlainFailure['code'], message: string): Reply<never> => ({
  ok: false,
  error: { code, message },
})

export const failAtSeam = (code: 'FORBIDDEN' | 'INTERNAL', message: string, seam: string): Reply<never> => ({
  ok: false,
  error: { code, message, details: { seam } },
})

export const NO_SESSION = fail('session-not-found', 'There is no such session.')

export const busy = (reason: keyof typeof BUSY): Reply<never> => ({
  ok: false,
  error: { code: 'agent-busy', message: BUSY[reason], details: { reason } },
})

export const refuseRepair = (reason: RepairRefusal, message: string): Reply<never> => ({
  ok: false,
  error: { code: 'repair-refused', message, details: { reason } },
})
