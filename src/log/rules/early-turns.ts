/** S13. DSH 0.1 converts the turn events of its first releases as it loads, and refuses one that fits no shape it knows. */
import type { SessionEvent } from '../events.ts'
import { type JsonObject, hasExactly, isCount, isObject, isPositive, isText, members } from '../json.ts'
import { fail, show } from '../problem.ts'
import { Rule } from './ids.ts'

const BARE_REASONS = new Set(['completed', 'blocked', 'max-tokens', 'interrupted', 'disposed'])

export function checkEarlyTurn({ type, data }: SessionEvent): void {
  if (!isObject(data)) return
  if (type === 'turn/start' && 'trigger' in data) {
    if (!isTurnWith('trigger', data) || !isText(members(data.trigger).kind))
      fail(
        Rule.earlyTurnShape,
        `turn/start must hold a turn, its trigger and nothing else, but holds ${show(data)}`,
      )
  } else if (type === 'turn/end' && !(isTurnWith('reason', data) && isReason(members(data.reason)))) {
    fail(
      Rule.earlyTurnShape,
      `turn/end must hold a turn, its reason and nothing else, but holds ${show(data)}`,
    )
  }
}

function isTurnWith(key: string, data: JsonObject): boolean {
  return hasExactly(data, 'turn', key) && isPositive(data.turn)
}

function isReason(reason: JsonObject): boolean {
  const { kind } = reason
  if (typeof kind !== 'string') return false
  if (kind === 'error') return 'error' in reason || isEarlyError(reason)
  const isBare = BARE_REASONS.has(kind) || (kind === 'aborted' && !('reason' in reason))
  return !isBare || hasExactly(reason, 'kind')
}

function isEarlyError({ kind: _kind, step, ...rest }: JsonObject): boolean {
  if (!isCount(step)) return false
  if (hasExactly(rest, 'failure')) return isEarlyFailure(members(rest.failure))
  const { message, code = '', ...others } = members(rest)
  return typeof message === 'string' && typeof code === 'string' && hasExactly(others)
}

function isEarlyFailure(failure: JsonObject): boolean {
  const { message, code, requestId = '', status = 0, providerRetryAfterMs = 0, ...others } = failure
  return (
    [message, code, requestId].every((value) => typeof value === 'string') &&
    [status, providerRetryAfterMs].every((value) => typeof value === 'number') &&
    hasExactly(others)
  )
}
