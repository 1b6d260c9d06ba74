/** Short logs at the edge of a rule, which mutants of recorded logs seldom reach. Each names the first rule that it breaks. */
import { NOT_STARTED_TEXT } from '../../../src/log/rules/closers.ts'
import { OPENING } from './samples.ts'

const AT = { turn: 1, step: 1 }
const NEXT = OPENING.length
const EARLY_REPLACE = { op: 'replace', start: 2, end: 2 }
const words = { type: 'text', text: 'hi' }

const event = (type, data) => ({ type, data })
const shown = (type, data, keys = {}) => ({ type, data, surfaceOp: 'append', ...keys })
const message = (role, source, more = {}) => ({ id: role, role, content: [words], source, ...more })
const replacing = (start, end) => ({
  surfaceOp: { op: 'replace', startSeq: start, endSeq: end },
  sourceEventSeqs: [...new Set([start, end])],
})
const prompt = (keys) => shown('user/message', message('user', { kind: 'user' }), keys)
const reply = (data, content = []) =>
  shown('assistant/message', {
    ...AT,
    stream: [],
    message: message('assistant', { kind: 'model', provider: 'p', model: 'm' }, { content }),
    ...data,
  })
const start = (turn) => event('turn/start', { turn })
const end = (turn, reason = { kind: 'completed' }) => event('turn/end', { turn, reason })
const stepEnd = event('step/end', AT)

const announced = reply({}, [{ type: 'tool-call', id: 'c', name: 'n', arguments: '{}' }])
const closer = (more = {}, keys = {}) => {
  const result = { id: `forked-tool-result-c-${NEXT + 1}`, toolCallId: 'c', isError: true, ...more }
  const error = { name: 'ToolNotStartedError', code: 'TOOL_NOT_STARTED' }
  return shown(
    'tool/result',
    { ...AT, message: message('tool', { kind: 'tool', callId: 'c' }, result), error },
    keys,
  )
}
const interrupted = (keys) =>
  closer({ id: 'interrupted-tool-result-c-1', content: [{ type: 'text', text: NOT_STARTED_TEXT }] }, keys)
const rewritten = (number) => closer({ id: `forked-tool-result-c-${number}` }, replacing(NEXT + 1, NEXT + 1))

const failure = { message: 'no', code: 'E' }
const retry = (data) =>
  event('llm/retry', {
    retryId: 'r',
    ...AT,
    provider: 'p',
    mode: 'always',
    policyKey: 'k',
    retry: 1,
    delayMs: 1,
    failure,
    ...data,
  })
const unnamed = (data) => {
  const { retryId: _, ...rest } = retry(data).data
  return event('llm/retry', rest)
}
const retried = (count) => event('llm/retry-started', { retryId: 'r', ...AT, retry: count })

const asked = message('user', { kind: 'dsh-session-title-llm' })
const titling = (data) => event('session/title-llm-request', { messageSeqs: [2], messages: [asked], ...data })
const compacting = (turn) => event('compaction/start', { compactionId: 'c', turn })
const restart = event('session/end-seed', {})
const receipt = (data) =>
  event('session-log-deepseek/delivery-accepted', {
    sessionId: 's',
    throughSeq: 1,
    sessionFormatVersion: 4,
    ...data,
  })
const price = (first, last) =>
  event('compaction/prune', {
    shadowedRange: { start: first, end: last },
    shadowedSeqs: [...new Set([first, last])],
    shadowedTokenCount: 1,
  })
const streamed = (...chunks) => reply({ stream: chunks.map((chunk) => ({ type: 'chunk', time: 1, chunk })) })
const used = (outputTokens) => ({ type: 'usage', usage: { inputTokens: 1, outputTokens } })
const command = (name) => event('command/run', { commandId: 'k', name, args: 7 })
const request = (header) =>
  event('request/header', { header: { config: { provider: 'p', model: 'm' }, ...header }, reason: 'change' })

/** By format. The events follow the opening, which leaves a step open. */
const IN_A_STEP = {
  4: [
    ['a step inside a step', [event('step/start', { turn: 1, step: 2 })], 'R13'],
    ["a fork's closer", [announced, closer()]],
    ["a fork's closer with two blocks", [announced, closer({ content: [words, words] })], 'A16'],
    ["a fork's closer with no number", [announced, closer({ id: 'forked-tool-result-c-' })], 'A16'],
    ["a fork's closer, rewritten", [announced, closer(), rewritten(NEXT + 1)]],
    ["a fork's closer, rewritten with another number", [announced, closer(), rewritten(1)], 'A16'],
    [
      'a retired block in a message to a team',
      [event('team/message/queued', { message: { content: [{ type: 'tool-result' }] } })],
      'A11',
    ],
    ["a crash's closer", [announced, interrupted()]],
    ["a crash's closer that cites an event", [announced, interrupted({ sourceEventSeqs: [2] })], 'R18'],
    ['a retry of another turn', [retry({ turn: 2 })], 'R23'],
    ['retries under two policies', [retry(), retry({ retryId: 'other', policyKey: 'other' })]],
    ['the start of retry 0', [retry(), retried(0)], 'R25'],
    ['the start of a retry that was never scheduled', [retried(1)], 'R25'],
    ['a request for a title', [titling()]],
    ['a request for a title that cites nothing', [titling({ messageSeqs: [] })], 'R28'],
    ['a request for a title with two messages', [titling({ messages: [asked, asked] })], 'R28'],
    ['a turn that starts in a compaction', [stepEnd, end(1), compacting(null), start(2)], 'R6'],
    ['the same, abandoned by a restart', [stepEnd, end(1), compacting(null), start(2), restart]],
    [
      'the same, where the restart abandons a later compaction',
      [
        stepEnd,
        end(1),
        compacting(null),
        start(2),
        end(2),
        event('compaction/end', { compactionId: 'c', turn: null, error: 'e' }),
        compacting(null),
        restart,
      ],
      'R6',
    ],
    [
      'a subagent entry of an unknown version',
      [event('subagent/catalog', { version: 9, childId: 'c' })],
      'R3',
    ],
    ["another command's odd arguments", [command('other')]],
    ["the plan command's odd arguments", [command('plan')], 'P1'],
    ['a working directory on Linux', [event('working-directory/change', { cwd: '/a' })]],
    ['a working directory in a list', [event('working-directory/change', { cwd: ['/a'] })], 'P1'],
    ['a bad usage in a stream', [streamed(used('many'), { type: 'finish' })], 'P1'],
    ['a bad usage that a later one replaces', [streamed(used('many'), used(1))]],
    ['a price that starts elsewhere', [prompt(), price(NEXT, NEXT), prompt(replacing(2, NEXT))], 'H2'],
    ['a turn that ends for no reason', [stepEnd, end(1, null)]],
    [
      "a subagent's turn that ends for no reason",
      [event('subagent/descriptor', { version: 3, mode: 'one-shot', provider: 'p' }), stepEnd, end(1, null)],
      'P1',
    ],
    ['an ignorable event of a type that v0 retired', [{ ...event('mode/set', {}), ignorable: true }]],
  ],
  3: [
    [
      'a replacement with the keys of v2',
      [prompt({ ...replacing(2, 2), surfaceOp: EARLY_REPLACE }), stepEnd, end(1)],
      'S6',
    ],
    [
      'a tool result in a prompt',
      [shown('user/message', message('user', { kind: 'user' }, { content: [{ type: 'tool-result' }] }))],
      'A11',
    ],
    [
      'a block of its own in a stream',
      [
        reply(
          {
            stream: [
              { type: 'chunk', time: 1, chunk: { type: 'block-end', index: 0, block: { type: 'own' } } },
            ],
          },
          [{ type: 'own' }],
        ),
      ],
    ],
  ],
  2: [
    [
      'a block of its own in a stream',
      [
        event('assistant/attempt', {
          ...AT,
          stream: [{ type: 'chunk', time: 1, chunk: { type: 'block-start', index: 0, blockType: 'own' } }],
        }),
      ],
      'M8',
    ],
    [
      'deltas with a gap too many',
      [
        event('assistant/attempt', {
          ...AT,
          stream: [{ type: 'text-chunks', time0: 1, index: 0, dt: [1], texts: ['a'] }],
        }),
      ],
      'M11',
    ],
    ['a retry with no id', [unnamed()], 'R4'],
  ],
  0: [
    [
      'a compaction with no id, and its checkpoint',
      [
        event('compaction/start', { turn: 1 }),
        event('compaction/summary', { ...price(2, 2).data, provider: 'p', model: 'm', summary: [words] }),
        shown('user/message', message('user', { kind: 'plugin', plugin: 'compact' }), {
          ...replacing(2, 2),
          surfaceOp: EARLY_REPLACE,
        }),
        event('compaction/end', { turn: 1 }),
      ],
    ],
    ['a chain of retries with no ids', [unnamed(), unnamed({ retry: 2 }), unnamed({ policyKey: 'other' })]],
    ['empty lists in a request', [request({ tools: [], adapterDefaults: {} })]],
    ['a default for what a request does not set', [request({ adapterDefaults: { maxTokens: true } })], 'B3'],
    ['a steering message of no known shape', [event('steering/message', { turn: 1 })], 'S13'],
    [
      'a turn left open before an empty change to the queue',
      [stepEnd, event('agent/inbox/spliced', { target: 'next-turn', start: 0, inserted: [] }), start(2)],
      'M10',
    ],
  ],
}

export const CASES = [
  ...Object.entries(IN_A_STEP).flatMap(([version, cases]) =>
    cases.map(([name, drafts, rule]) => ({
      version: Number(version),
      name,
      drafts: [OPENING, drafts].flat(),
      rule,
    })),
  ),
  { version: 0, name: 'a message before the first step', drafts: [start(1), prompt()], rule: 'M7' },
  {
    version: 4,
    name: "a fork's inherited receipt that names no session",
    keys: { parentSession: 'p', isSeeded: true },
    drafts: [
      start(1),
      receipt({ throughSeq: 0, sessionId: '' }),
      event('session/end-seed', { inherited: true }),
    ],
    rule: 'R2',
  },
  ...[[2, 'R2'], [3]].map(([seedLength, rule]) => ({
    version: 0,
    name: `its parent's receipt at seq 2 in a fork that inherited ${seedLength} events`,
    keys: { parentSession: 'p', seedLength },
    drafts: [
      start(1),
      end(1),
      event('session-log-deepseek/delivery-accepted', { sessionId: 'p', throughSeq: 0 }),
    ],
    rule,
  })),
]
