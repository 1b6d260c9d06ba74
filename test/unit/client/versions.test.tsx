import { memo } from 'react'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { stamp } from '../../../src/log/events.ts'
import { formatOf } from '../../../src/log/formats.ts'
import { apply } from '../../../src/plugin/client/index.tsx'
import { markerLine, tombstoneEvent } from '../../../src/recall/tombstone.ts'
import { createPage, DOCK, ROWS, VERSIONS } from './page-double.tsx'
import { clicks } from './primitives-double.tsx'

vi.mock('react-dom', () => ({ flushSync: (update) => update() }))
vi.mock('@deepseek-ai/dsh-client-ui-primitives', () => import('./primitives-double.tsx'))

afterEach(() => vi.unstubAllGlobals())

const EVENTS_PER_TURN = 6
const text = (words) => ({ type: 'text', text: words })
const image = (name) => ({ type: 'image', attachment: { attachmentId: name, name, mediaType: 'image/png' } })
const promptSeq = (turn) => turn * EVENTS_PER_TURN + 2

function turns(...prompts) {
  const reply = { id: 'reply', role: 'assistant', content: [text('Yes.')], source: { kind: 'model' } }
  const drafts = prompts.flatMap((id) => [
    { type: 'turn/start', data: {} },
    { type: 'step/start', data: {} },
    {
      type: 'user/message',
      surfaceOp: 'append',
      data: { id, role: 'user', content: [text(id)], source: { kind: 'user' } },
    },
    { type: 'request/header', data: {} },
    { type: 'assistant/message', surfaceOp: 'append', data: { message: reply } },
    { type: 'turn/end', data: {} },
  ])
  return stamp(drafts, 0, 0)
}

/** As on a real host, a prune comes between the last turn and the tombstone. */
function tombstone(action, target, eventCount) {
  const parts = { id: action, action, target, shadowed: [target], content: markerLine(false) }
  const drafts = [{ type: 'compaction/prune', data: {} }, tombstoneEvent(formatOf({ version: 4 }), parts)]
  return stamp(drafts, eventCount, 0)
}

function load(version, options = {}) {
  const page = createPage(version, options)
  apply(page.ctx)
  page.loadViews(options.userRow)
  return page
}

const kinds = (rows) => rows.map(({ kind }) => kind)
const ONE_TURN = ['turn-process', 'user', 'assistant-step', 'turn-tail']

/** Picks a prompt from `/recall` and confirms, against a host that agrees. */
async function recall(page, prompt) {
  const stays = { files: [], commands: [], planMode: false, goal: null }
  const preview = { removedTurns: 1, restoredTurns: 0, prompt, stays, queued: [], jobs: [], subagents: [] }
  const replies = { './recall/preview': preview, './recall': { saved: true } }
  vi.stubGlobal('fetch', async (url) => Response.json({ ok: true, value: replies[url] }))
  page.commands.get('recall').ui.onSelect({ id: 'banana' }, { sessionId: 'A' })
  await expect.poll(() => page.render('shell.overlay')).toContain('1 turn will leave')
  clicks.get('Recall')()
  await expect.poll(() => page.render('shell.overlay')).toBe('')
}

describe.each(Object.keys(VERSIONS))('on a double of DSH %s', (version) => {
  test('nothing is reported missing', () => {
    expect(load(version).render(DOCK)).not.toContain('alert')
  })

  test('the button goes before Copy, and the row keeps the props that DSH bound to it', () => {
    const page = load(version)
    page.ui.deliver('A', turns('apple'))
    const row = () => page.render(ROWS, { cell: 'user', node: page.rows()[1] })
    expect(row()).toMatch(/apple.*<time>.*aria-label="Recall this turn".*aria-label="Copy"/)
    page.status.running = true
    expect(row()).toContain('aria-disabled="true"')
    page.status.subagent = { address: {} }
    expect(row()).not.toContain('Recall this turn')
  })

  test('a recall hides its rows in that session only, and an undo brings them back', () => {
    const page = load(version)
    for (const id of ['A', 'B']) page.ui.deliver(id, turns('apple', 'banana'))
    expect(kinds(page.rows('A'))).toEqual([...ONE_TURN, ...ONE_TURN])

    page.ui.deliver('A', tombstone('recall', promptSeq(1), 12))
    expect(kinds(page.rows('A'))).toEqual([...ONE_TURN, 'recall-notice'])
    expect(kinds(page.rows('B'))).toEqual([...ONE_TURN, ...ONE_TURN])
    expect(kinds(page.rows('A', 'trajectory'))).toEqual(['assistant', 'request-header', 'request-header'])
    const notice = page.rows().at(-1)
    expect(notice.location).toEqual({ kind: 'session' })
    expect(page.render(ROWS, { cell: notice.kind, node: notice })).toMatch(
      /Recalled message.*1 turn.*Show.*Undo/,
    )

    page.ui.deliver('A', tombstone('undo', 13, 14))
    expect(kinds(page.rows('A'))).toEqual([...ONE_TURN, ...ONE_TURN, 'recall-notice'])
  })

  test('an older page that lies inside a recall stays hidden', () => {
    const page = load(version)
    page.ui.deliver('A', tombstone('recall', promptSeq(1), 18))
    expect(kinds(page.rows())).toEqual(['recall-notice'])
    page.ui.deliver('A', turns('apple', 'banana', 'cherry'))
    expect(kinds(page.rows())).toEqual([...ONE_TURN, 'recall-notice'])
  })

  test('the turn rail and the to-do bar lose what was recalled', () => {
    const page = load(version)
    const write = { type: 'todo/write', seq: 12, data: {} }
    page.ui.deliver('A', [...turns('apple', 'banana'), write])
    const projections = { turnOutline: [{ seq: 0 }, { seq: 6 }], todos: ['peel'] }
    const shown = () => page.render('conversation.view', { projections }) + page.render(DOCK, { projections })
    expect(shown()).toMatch(/:0.*:6.*peel/)

    page.ui.deliver('A', tombstone('recall', promptSeq(1), 13))
    expect(shown()).toContain(':0')
    expect(shown()).not.toMatch(/:6|peel/)
  })

  test('the turn rail gives no preview of a turn that a recall has cut short', () => {
    const page = load(version)
    const steered = turns('apple', 'banana').toSpliced(10, 0, turns('steer')[promptSeq(0)])
    page.ui.deliver('A', [
      ...steered.map((event, seq) => ({ ...event, seq })),
      ...tombstone('recall', 10, 13),
    ])
    const turnOutline = [
      { turn: 1, seq: 0, prompt: 'apple', response: 'Kept.' },
      { turn: 2, seq: 6, prompt: 'banana', response: 'Recalled.' },
    ]

    const rail = page.render('conversation.view', { projections: { turnOutline } })
    expect(rail).toMatch(/apple.*Kept.*:6/)
    expect(rail).not.toContain('Recalled')
  })

  test('text and images come back, and a file that cannot is named', async () => {
    const page = load(version)
    const { composer } = page
    await recall(page, [image('cat.png'), { type: 'file', attachment: { name: 'plan.pdf' } }, text('banana')])

    await expect.poll(() => page.render(DOCK)).toContain('composer: plan.pdf<')
    expect(composer.state.getSnapshot().draft).toBe('banana')
    expect(await Promise.all(composer.attached.map((id) => composer.live.get(id).text()))).toEqual([
      'cat.png',
    ])
    expect(composer.focused).toBe(true)
    expect(page.render(DOCK, { sessionId: 'B' })).not.toContain('plan.pdf')
  })

  test('an image that the composer refuses is named, and its object URL released', async () => {
    const page = load(version)
    page.composer.refusesImages = true
    await recall(page, [image('cat.png'), text('banana')])

    await expect.poll(() => page.render(DOCK)).toContain('composer: cat.png<')
    expect(page.composer.live.size).toBe(0)
  })

  test('a composer that is submitting gets the text once it has settled', async () => {
    const page = load(version)
    const { state } = page.composer
    state.set({ draft: 'on its way', phase: 'submitting' })
    await recall(page, [text('banana')])
    expect(state.getSnapshot().draft).toBe('on its way')

    state.set({ draft: '', phase: 'plain' })
    await expect.poll(() => state.getSnapshot().draft).toBe('banana')
  })

  test('the command’s description has the form that this version wants', () => {
    expect(typeof load(version).commands.get('recall').description).toBe(VERSIONS[version].descriptions)
  })

  test('unloading undoes every patch', () => {
    const page = createPage(version)
    page.loadViews()
    page.ui.deliver('A', [...turns('apple'), ...tombstone('recall', promptSeq(0), 6)])
    const state = () => ({
      components: [ROWS, DOCK, 'conversation.view', 'shell.overlay']
        .flatMap(page.slots.entries)
        .map((it) => it.component),
      creators: page.ui.views.entries().map(({ create }) => create),
      counts: [
        page.slots.listeners,
        page.ui.views.listeners,
        page.commands,
        page.dictionaries,
        page.styles,
      ].map((it) => it.size),
      definitions: page.ui.events.entries(),
      rows: kinds(page.rows()),
    })
    const before = state()
    apply(page.ctx)
    expect(state().rows).toEqual(['recall-notice'])

    page.unload()
    expect(state()).toEqual(before)
  })
})

test('a new turn hands DSH’s builder only that turn’s rows, however many came before', () => {
  const page = load('0.2.0')
  const log = turns(...Array.from({ length: 500 }, (_, index) => `prompt ${index}`))
  const [earlier, last] = [log.slice(0, -EVENTS_PER_TURN), log.slice(-EVENTS_PER_TURN)]
  page.ui.deliver('A', [...earlier, ...tombstone('recall', promptSeq(400), earlier.length)])
  const work = () => page.ui.snapshot('A', 'chat').work()
  const before = work()

  for (const event of last) page.ui.deliver('A', [{ ...event, seq: event.seq + 2 }])
  expect(work() - before).toBe(ONE_TURN.length)
})

describe('when DSH has changed', () => {
  test.each([
    ['uiConversation', 'cannot hide rows'],
    ['shell.overlay', 'cannot open its dialog'],
  ])('the lack of %s is reported, and DSH’s rows still work', (seam, warning) => {
    const page = load('0.2.0', { without: [seam] })
    page.ui.deliver('A', turns('apple'))
    expect(page.render(DOCK)).toContain(warning)
    expect(kinds(page.rows())).toEqual(ONE_TURN)
  })

  test('views and rows that cannot be patched are reported, and left as they are', () => {
    const page = createPage('0.2.0')
    page.loadViews()
    for (const entry of [...page.ui.views.entries(), ...page.slots.entries(ROWS)]) Object.freeze(entry)
    apply(page.ctx)
    page.ui.deliver('A', [...turns('apple'), ...tombstone('recall', promptSeq(0), 6)])

    expect(page.render(DOCK)).toContain('cannot add its button')
    expect(page.render(DOCK)).toContain('cannot hide rows')
    expect(kinds(page.rows())).toEqual(ONE_TURN)
    expect(page.render(ROWS, { cell: 'user', node: page.rows()[1] })).toContain('apple')
  })

  test('a row of another shape stays whole, with the button below it', () => {
    const page = load('0.2.0', { userRow: memo(() => <p>redesigned</p>) })
    expect(page.render(ROWS, { cell: 'user', node: {} })).toMatch(/^<p>redesigned<\/p>.*Recall this turn/)
  })

  test('without a composer, the page says where the text is', async () => {
    const page = load('0.2.0', { without: ['conversation'] })
    await recall(page, [text('banana')])
    await expect.poll(() => page.render(DOCK)).toContain('Use Show to copy it')
  })
})

test('the styles outlast another plugin that is switched on and off', () => {
  const page = load('0.2.0')
  page.switchOnAndOff('another-plugin')
  expect(page.styles.size).toBe(1)
})

test.each([
  [401, 'not signed in'],
  [403, 'does not accept requests'],
  [502, 'did not answer'],
])('a bare %i from DSH’s web server is explained', async (status, words) => {
  const page = load('0.2.2')
  vi.stubGlobal('fetch', async () => new Response('refused', { status }))
  await expect(page.commands.get('recall').ui.options({ sessionId: 'A' })).rejects.toThrow(words)
})

test('a browser half that already has /recall costs only the command', () => {
  const page = createPage('0.2.0')
  const theirs = { description: () => 'Theirs' }
  page.commands.set('recall', theirs)
  apply(page.ctx)
  page.loadViews()

  expect(page.commands.get('recall')).toBe(theirs)
  expect(page.render(DOCK)).not.toContain('alert')
})
