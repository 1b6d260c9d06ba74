import { describe, expect, test } from 'vitest'
import { attemptsOf } from '../../src/conversation/attempts.ts'
import { transcriptOf } from '../../src/conversation/transcript.ts'
import { exportLog, historyOf, searchLogs } from '../../src/offline/index.ts'
import { listPrompts, readMessages } from '../../src/plugin/host/reading.ts'
import { Story, story } from '../../src/testing/index.ts'
import { dshRecall } from '../support/cli.ts'
import { scratchHome } from '../support/home.ts'

const WORDS = ['first', 'bulky', 'photo.png', 'second', 'answer', 'third']

function after(told, request) {
  const plan = told.plan(request)
  expect(plan.error).toBeUndefined()
  return new Story(told.header, [...told.events, ...plan.value.events])
}

/** Which of the words each reader shows. It fails unless they all agree. */
async function wordsShown(told, includeRecalled = false) {
  const file = scratchHome().store(told)
  const inText = (text) => WORDS.filter((word) => text.includes(word))
  const { history } = told
  const whole = [{ from: 0, to: Infinity }]
  const shown = inText(JSON.stringify(transcriptOf(history, whole, { includeDropped: includeRecalled })))
  for (const format of ['md', 'json', 'html']) {
    const text = [...(await exportLog(file, { format, includeRecalled })).text].join('')
    expect(inText(text.replace(/<(style|script)>.*?<\/\1>/gs, '')), format).toEqual(shown)
  }
  for (const word of WORDS) {
    const results = await Array.fromAsync(searchLogs(word, { logs: [file], threads: 1, includeRecalled }))
    expect(results.length > 0, `search for ${word}`).toBe(shown.includes(word))
  }
  return shown
}

describe.for([4, 3, 0])('on v%i', (version) => {
  const start = () => {
    const told = story(version)
      .turn('first', { images: 1, tools: [{ output: 'bulky' }] })
      .turn('second', { reply: 'answer' })
      .turn('third')
    const events = JSON.parse(
      JSON.stringify(told.events).replaceAll('"mediaType":', '"name":"photo.png","mediaType":'),
    )
    const parts = {
      turn: { seq: told.seqOf('second') },
      output: { seq: events.find(({ type }) => type === 'tool/result').seq },
      attachment: { seq: told.seqOf('first'), attachment: 0 },
    }
    return { told: new Story(told.header, events), parts }
  }

  test.for([
    ['turn', ['second', 'answer']],
    ['output', ['bulky']],
    ['attachment', ['photo.png']],
  ])('a dropped %s is in no reader until it is asked for or put back', async ([kind, gone]) => {
    const { told, parts } = start()
    const dropped = after(told, { drop: [parts[kind]] })
    expect(await wordsShown(dropped)).toEqual(WORDS.filter((word) => !gone.includes(word)))
    expect(await wordsShown(dropped, true)).toEqual(WORDS)
    expect(await wordsShown(after(dropped, { putBack: [parts[kind]] }))).toEqual(WORDS)
  })

  test.for([
    ['turn', ['second', 'answer'], ['user', 'assistant']],
    ['output', ['bulky'], ['tool']],
    ['attachment', ['photo.png'], ['user']],
  ])('the routes give a dropped %s only to a reader who asks for it', ([kind, gone, roles]) => {
    const { told, parts } = start()
    const read = ({ history }, seq, dropped?) =>
      readMessages(history, { sessionId: '', messageId: history.messageAt(seq).id, dropped })
    const goneIn = (value) => gone.filter((word) => JSON.stringify(value).includes(word))
    expect(read(told, parts[kind].seq, true).error.code).toBe('message-not-found')

    const dropped = after(told, { drop: [parts[kind]] })
    expect(goneIn([read(dropped, told.seqOf('first')).value, listPrompts(dropped.history).value])).toEqual([])
    for (const log of [dropped, dropped.copy().recall('first')]) {
      const { value } = read(log, parts[kind].seq, true)
      expect([goneIn(value), value.map(({ role }) => role)]).toEqual([gone, roles])
    }
  })

  test('history has one row for each write, and an export marks the place of a dropped turn', async () => {
    const { told, parts } = start()
    const { turn, output, attachment } = parts
    const dropped = after(after(told, { drop: [turn, output, attachment] }), { putBack: [output] })
    const file = scratchHome().store(dropped)
    const { entries } = await historyOf(file)
    expect(entries).toMatchObject([
      { text: expect.stringContaining('first'), visible: true },
      { text: 'second', visible: false, removedBy: { kind: 'drop', seq: entries[3].seq } },
      { text: 'third', visible: true },
      { kind: 'drop', removed: [turn.seq], visible: true, removedBy: null },
      { kind: 'put-back', parts: [{ kind: 'output', ...output, dropped: false }], removedBy: null },
    ])
    expect((await dshRecall(['history', file])).stdout).toContain(`put back the output at ${output.seq}`)

    const { stdout } = await dshRecall(['export', file])
    expect(stdout.match(/(?<=^## ).*/gm)).toEqual([
      'User (attachment dropped)',
      'Assistant',
      'Assistant',
      'Drop',
      'User',
      'Assistant',
    ])
    expect([...attemptsOf(dropped.history.visibility).values()].map(({ turns }) => turns)).toEqual([2, 1, 1])
  })
})
