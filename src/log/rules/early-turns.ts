/** S13. DSH 0.1 converts the turn events of its first releases as it loads, and refuses one that fits no shape it knows. */
import type { SessionEvent } from '../events.ts'
import { isObject } from '../json.ts'
import { anything, by, given, having, is, need, only } from './demands.ts'
import { Rule } from './ids.ts'
import { count, positive, string, text } from './values.ts'

const number = is('a number', (value) => typeof value === 'number', 0)
const bare = only({ kind: anything })
const failed = only({
  kind: anything,
  step: count,
  failure: only({
    message: string,
    code: string,
    'requestId?': string,
    'status?': number,
    'providerRetryAfterMs?': number,
  }),
})
const threw = only({ kind: anything, step: count, message: string, 'code?': string })

const START = only({ turn: positive, trigger: having({ kind: text }) })
const END = only({
  turn: positive,
  reason: by(
    'kind',
    {
      completed: bare,
      blocked: bare,
      'max-tokens': bare,
      interrupted: bare,
      disposed: bare,
      aborted: given((reason) => !('reason' in reason) && bare),
      error: given((reason) => !('error' in reason) && ('failure' in reason ? failed : threw)),
    },
    having({ kind: string }),
  ),
})

export function checkEarlyTurn(event: SessionEvent): void {
  const { type, data } = event
  if (!isObject(data)) return
  if (type === 'turn/start' && 'trigger' in data) need(Rule.earlyTurnShape, START, event)
  else if (type === 'turn/end') need(Rule.earlyTurnShape, END, event)
}
