/** Which cause is named for turns that fail, and which cure. test/e2e/every-line/stuck follows the cures in real DSH. */
import { describe, expect, test } from 'vitest'
import { verifyLog } from '../../../src/offline/index.ts'
import { History } from '../../../src/recall/index.ts'
import { diagnose } from '../../../src/repair/stuck/diagnose.ts'
import { Story, story } from '../../../src/testing/index.ts'
import { dshRecall, follow } from '../../support/cli.ts'
import { scratchHome } from '../../support/home.ts'

/** Adds a turn for each prompt, which fails with this error. */
function failing(
  log: Story,
  message: string,
  { code = 'INVALID_REQUEST', prompts = ['again', 'once more'] } = {},
) {
  for (const prompt of prompts) log.turn(prompt, { end: 'failed' })
  const withError = (event) =>
    event.data.reason?.kind === 'error'
      ? { ...event, data: { ...event.data, reason: { kind: 'error', error: { message, code } } } }
      : event
  return new Story(log.header, log.events.map(withError))
}

function dropped(log: Story, text: string) {
  const { seq } = log.events.find(
    ({ type, data }) => type === 'user/message' && data.content[0].text === text,
  )
  return new Story(log.header, [...log.events, ...log.plan({ drop: [{ seq }] }).value.events])
}

const edited = ({ header, events }, edit) => new Story(header, JSON.parse(edit(JSON.stringify(events))))

/** The cause, the cure, and each suspect by its kind and the text of its turn. */
function found({ header, events }) {
  const history = new History(header, events)
  const diagnosis = diagnose(history, new Set())
  const turnOf = (seq) =>
    history
      .contentOf(history.visibility.promptOver(seq).seq)
      .find(({ text }) => text)
      .text.slice(0, 9)
  return (
    diagnosis && [
      diagnosis.cause,
      diagnosis.cure,
      ...diagnosis.suspects.map(({ kind, seq }) => `${kind} of ${turnOf(seq)}`),
    ]
  )
}

describe.for([0, 3, 4])('in v%i', (version) => {
  const start = () => story(version).turn('one')

  test.for([
    ['AUTH', 'Authentication Fails', 'key'],
    ['QUOTA', 'Insufficient Balance', 'quota'],
    ['NO_ADAPTER', 'no adapter registered for provider "gone"', 'model'],
    ['TRANSPORT', 'DeepSeek Messages transport failed', 'provider'],
    ['SERVER', 'the provider is overloaded', 'provider'],
  ])('%s lies outside the conversation, so nothing is to be taken back', ([code, message, cause]) => {
    expect(found(failing(start().turn('picture', { images: 1 }), message, { code }))).toEqual([
      cause,
      undefined,
    ])
  })

  test('a refusal that names nothing is laid to the first prompt that failed', () => {
    expect(found(failing(start(), 'Content Exists Risk'))).toEqual(['new-prompt', 'recall', 'turn of again'])
  })

  test("or to the tool's output, if the failures began inside a turn", () => {
    const log = start().turn('read it', { tools: [{}, {}], end: 'failed' })
    expect(found(failing(log, 'Content Exists Risk'))).toEqual(['new-output', 'drop', 'output of read it'])
  })

  test('a recall that did not help is not advised again', () => {
    const tried = failing(failing(start().turn('two'), 'Bad request').recall('again'), 'Bad request', {
      prompts: ['other'],
    })
    expect(found(tried)).toEqual(['last-reply', 'drop', 'turn of two'])
    expect(found(failing(dropped(tried, 'two'), 'Bad request', { prompts: ['more'] }))).toEqual([
      'unknown',
      undefined,
    ])
  })

  test('of the images, one that the provider has not taken yet is blamed, and else all', () => {
    const log = () =>
      start()
        .turn('first', { images: 1 })
        .turn('second', { tools: [{ images: 1 }] })
    const error = 'Could not process image'
    expect(found(failing(log(), error))).toEqual([
      'refused-image',
      'drop',
      'attachment of first',
      'attachment of second',
    ])
    const withNew = log().turn('third', { images: 1, end: 'failed' })
    expect(found(failing(withNew, error))).toEqual(['refused-image', 'drop', 'attachment of third'])
  })

  test('an image of the type that the error names is blamed alone', () => {
    const first = edited(start().turn('first', { images: 1 }), (json) =>
      json.replaceAll('image/png', 'image/webp'),
    )
    expect(found(failing(first.turn('second', { images: 1 }), 'image/webp is not supported'))).toEqual([
      'refused-image',
      'drop',
      'attachment of first',
    ])
  })

  test('arguments that are no JSON are blamed, though their turn ended well', () => {
    const log = story(version, {}, { deltaLength: 0 }).turn('call', { tools: [{ input: { cut: 'here' } }] })
    const bad = edited(log, (json) => json.replaceAll('here\\"}', 'he')).turn('two')
    expect(found(failing(bad, 'Invalid JSON in tool call arguments'))).toEqual([
      'bad-call',
      'drop',
      'turn of call',
    ])
  })

  test('a context that is too long loses its largest outputs, and turns only if those are not enough', () => {
    const output = (tokens) => ({ tools: [{ output: 'word'.repeat(tokens) }] })
    const log = () =>
      start()
        .turn('small', output(500))
        .turn('large', output(5000))
        .turn(`pasted ${'word'.repeat(9000)}`)
    const error = (limit) =>
      `This model's maximum context length is ${limit} tokens. However, you requested 15,000 tokens.`
    expect(found(failing(log(), error(12000)))).toEqual(['too-long', 'drop', 'output of large'])
    expect(found(failing(log(), error(8000)))).toEqual(['too-long', 'drop', 'turn of pasted wo'])
  })

  test('nothing is said once a turn has succeeded, or the history has changed', () => {
    const failed = () => failing(start(), 'Content Exists Risk')
    expect([failed().turn('fine'), failed().recall('again'), dropped(failed(), 'again')].map(found)).toEqual([
      undefined,
      undefined,
      undefined,
    ])
  })

  test('an empty prompt is dropped, and the turns after it stay', async () => {
    const { home, store } = scratchHome()
    store(start().turn(' ').turn('three'))
    const verify = () => dshRecall(['verify', '--strict', '--home', home])
    expect(await follow((await verify()).stdout)).toMatchObject([{ status: 0 }])
    expect((await verify()).status).toBe(0)
    expect((await dshRecall(['replay', 'story', '--home', home])).stdout).toContain('three')
  })

  test('an image that is not in the home is found before any turn fails', async () => {
    const { home, store } = scratchHome()
    const file = store(start().turn('picture', { images: 1 }))
    expect((await verifyLog(file, { home })).problems).toMatchObject([
      { rule: 'H15', cause: 'lost-image', drop: [{ kind: 'attachment', attachment: 0 }] },
    ])
  })
})

test('the prompt to send again is the newest, unless that would take a reply back', () => {
  const retryOf = (log) => diagnose(new History(log.header, log.events), new Set()).retry
  const old = failing(story().turn('first', { images: 1 }), 'bad image')
  expect(retryOf(old)).toBe(old.history.visibility.lastPrompt.id)
  const inTurn = story().turn('work', { tools: [{}], end: 'failed' })
  expect(retryOf(failing(inTurn, 'Content Exists Risk', { prompts: [] }))).toBeUndefined()
})
