/** The part of layer B that needs no surface: what DSH demands of an event when it rebuilds the session. */
import type { SessionEvent } from '../events.ts'
import type { Format } from '../formats.ts'
import { members } from '../json.ts'
import { fail } from '../problem.ts'
import { anyList, given, having, need, oneOf, only } from './demands.ts'
import { Rule } from './ids.ts'
import { REQUEST_REASON, absent, place, text } from './values.ts'

const MODEL = having({
  header: having({ config: having({ provider: text, model: text, 'reasoningEffort?': text }) }),
})
const REASON = having(REQUEST_REASON)
const STREAM = having({ stream: anyList, turn: place, step: place })

/** Each key of `adapterDefaults` must be `true`, and may be there only if `config` has the same key. */
const DEFAULTS = having({
  header: given(({ config }) => {
    const mark = (key: string) => (key in members(config) ? oneOf(true) : absent)
    return having({
      'adapterDefaults?': only({
        'reasoningEffort?': mark('reasoningEffort'),
        'maxTokens?': mark('maxTokens'),
      }),
    })
  }),
})

export function checkRestoredEvent(event: SessionEvent, { hasSystemMessages }: Format): void {
  const { type, seq } = event
  if (Object.is(seq, -0)) fail(Rule.seqOrder, 'the first seq must be 0, not -0')
  if (type === 'request/header') {
    need(Rule.requestModel, MODEL, event)
    need(Rule.adapterDefaults, DEFAULTS, event)
    if (hasSystemMessages) need(Rule.requestReason, REASON, event)
  } else if (hasSystemMessages && (type === 'assistant/message' || type === 'assistant/attempt')) {
    need(Rule.replyStream, STREAM, event)
  }
}
