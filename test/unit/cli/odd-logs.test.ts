/** Logs that no DSH writes. Each command still ends with an answer or an error of one line. */
import { expect, test } from 'vitest'
import { story } from '../../../src/testing/index.ts'
import { dshRecall } from '../../support/cli.ts'
import { scratchHome } from '../../support/home.ts'
import { TURN, event, headerLine, lines, say } from '../log/rows.ts'

const COMMANDS = [
  'list',
  'verify',
  'replay s1',
  'history s1',
  'export s1 --format html',
  'search a',
  'recall s1 --last',
  'repair s1',
]
/** More than a call can take as arguments. */
const MANY = 200_000
const NO_PRIMITIVE = { toString: 0 }

const many = (make) => Array.from({ length: MANY }, (_, index) => make(index))
const replacing = (seq, start, end, source) => ({
  ...say(seq),
  surfaceOp: { op: 'replace', start, end },
  sourceEventSeqs: [end],
  data: { ...say(seq).data, source },
})

const LOGS = {
  'a recall that starts behind itself': () =>
    lines(...TURN, replacing(4, 9, 2, { kind: 'plugin', plugin: 'dsh-rewind' })),
  'a turn number that is an object': () =>
    lines(event(0, 'turn/start', { turn: NO_PRIMITIVE }), say(1), event(2, 'turn/end', {})),
  'a cited seq that is an object': () =>
    lines(
      ...TURN,
      event(4, 'command/done', { commandId: 'c', kind: 'success', sourceEventSeq: NO_PRIMITIVE }),
    ),
  'a prompt of very many lines': () => lines(say(0, 'line\n'.repeat(MANY))),
  'very many queued notes': () => {
    const inserted = many((id) => ({ id }))
    return lines(...TURN, event(4, 'agent/inbox/spliced', { target: 'next-turn', start: 0, inserted }))
  },
  'a row with very many keys, written twice': () => {
    const row = event(4, 'todo/write', Object.fromEntries(many((key) => [`k${key}`, 0])))
    return lines(...TURN, row, row)
  },
}

async function statusesOf(text) {
  const { home, write } = scratchHome()
  write('sessions/_no-cwd/s1/session.jsonl', text)
  const statuses = []
  for (const command of COMMANDS)
    statuses.push((await dshRecall([...command.split(' '), '--home', home])).status)
  return statuses
}

test.for(Object.keys(LOGS))('%s', async (name) => {
  expect(await statusesOf(headerLine(0) + LOGS[name]())).toEqual(COMMANDS.map(() => expect.toBeOneOf([0, 1])))
})

test('a header that is nested without end', async () => {
  const id = '['.repeat(MANY) + ']'.repeat(MANY)
  expect(await statusesOf(headerLine(0).replace('"s1"', id))).toEqual([0, 1, 1, 1, 1, 0, 1, 1])
})

test('a compaction that very many messages claim', () => {
  const told = story(0).turn('one')
  const seq = told.events.length
  told.append({ type: 'compaction/start', data: { compactionId: 'c' } })
  const data = { ...say(0).data, source: { kind: 'plugin', compactionId: 'c' } }
  for (let count = 0; count < 20_000; count++)
    told.append({ type: 'user/message', surfaceOp: 'append', data })
  expect(told.history.visibility.isVisible(seq)).toBe(true)
})
