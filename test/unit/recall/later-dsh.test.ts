/** What a write has to do for a DSH after 0.2.1. `e2e/whole-request.test.ts` puts the same shapes on a real one. */
import { describe, expect, test } from 'vitest'
import { stamp } from '../../../src/log/events.ts'
import { historyOf } from '../../../src/offline/index.ts'
import { scratchHome } from '../../support/home.ts'
import { Story, story } from '../../../src/testing/index.ts'

const dataOf = ({ events }, wanted) => events.flatMap(({ type, data }) => (type === wanted ? [data] : []))

/** Plays a turn with these events directly after its first event of the type `after`. Nothing may cite a later one. */
function turnWith(told, prompt, after, ...drafts) {
  const start = told.events.length
  const { header, events } = told.turn(prompt, after === 'tool/result' ? { tools: [{}] } : {})
  const { seq, data } = events.find((event) => event.seq >= start && event.type === after)
  const added = drafts.map((draft) => draft({ turn: data.turn, step: data.step }))
  const rest = events.slice(seq + 1).map(({ seq: _seq, ...event }) => event)
  return new Story(header, [...events.slice(0, seq + 1), ...stamp([...added, ...rest], seq + 1, 0)])
}

describe('the workspace root', () => {
  const move = (cwd) => ({ type: 'workspace-root/change', data: { cwd } })
  const rootsOf = (told) => dataOf(told, 'workspace-root/change').map(({ cwd }) => cwd)
  const entered = () => turnWith(story().turn('one'), 'two', 'tool/result', () => move('/tree'))

  test('goes back with the turn whose tool moved it, there and back and there again', () => {
    const told = entered().recall('two').undo().recall('two')
    expect(rootsOf(told)).toEqual(['/tree', '/project', '/tree', '/project'])
    expect(dataOf(told, 'working-directory/change')).toEqual([])
  })

  test('stays where the user has put it since', () => {
    expect(rootsOf(entered().append(move('/chosen')).recall('two'))).toEqual(['/tree', '/chosen'])
  })

  test('goes back to where the user had put it before', () => {
    const told = turnWith(story().turn('one').append(move('/chosen')), 'two', 'tool/result', () =>
      move('/tree'),
    )
    expect(rootsOf(told.recall('two'))).toEqual(['/chosen', '/tree', '/chosen'])
  })
})

describe('the newest to-do list in the log', () => {
  const list = [{ content: 'Peel it', status: 'pending' }]
  const listed = () =>
    turnWith(story().turn('one'), 'two', 'tool/result', () => ({ type: 'todo/write', data: { todos: list } }))
      .turn('three')
      .turn('four')
  const newest = (told) => dataOf(told, 'todo/write').at(-1).todos

  test.for([false, true])('is emptied with the turn that wrote it (between turns: %s)', (betweenTurns) => {
    expect(newest(listed().recall('two', { betweenTurns }))).toEqual([])
  })

  test('is emptied when that turn is dropped', () => {
    const told = listed()
    const plan = told.plan({ drop: [{ seq: told.seqOf('two') }] })
    expect(newest(plan.value)).toEqual([])
  })

  test('stays while that turn does', () => {
    expect(newest(listed().recall('four'))).toEqual(list)
  })
})

describe('a recalled update of the system prompt', () => {
  const update = (more) => (step) => {
    const source = { kind: 'system-prompt', ...more }
    const message = { id: 'update', role: 'system', content: [{ type: 'text', text: 'Plan first.' }], source }
    return { type: 'system/message', data: { ...step, message }, surfaceOp: 'append' }
  }
  const updated = (more) => turnWith(story().turn('one'), 'two', 'step/start', update(more))
  const systemMessagesIn = (plan) => dataOf(plan.value, 'system/message').map(({ message }) => message)

  test('in sections is followed by a system message with none, which needs a turn', () => {
    const told = updated({ sections: [] })
    const request = { boundary: told.seqOf('two') }

    expect(systemMessagesIn(told.plan(request))).toEqual([
      { id: expect.any(String), role: 'system', content: [], source: { kind: 'system-prompt' } },
    ])
    expect(told.plan(request, { turn: undefined }).error.details.reason).toBe('needs-turn')
    const start = told.events.length
    const { events, history } = told.recall('two')
    expect(events.slice(start).filter(({ seq }) => history.visibility.isVisible(seq))).toEqual([])
  })

  test('that is whole needs nothing', () => {
    const told = updated({})
    expect(systemMessagesIn(told.plan({ boundary: told.seqOf('two') }))).toEqual([])
  })
})

describe('a subagent’s task that comes as a message from its parent', () => {
  const fromAgents = ({ header, events }, texts) => ({
    header,
    events: events.map((event) => {
      if (event.type !== 'user/message' || !texts.includes(event.data.content[0].text)) return event
      const content = [{ type: 'text', text: 'Agent main sent a message: ' }, ...event.data.content]
      const source = { kind: 'agent-message', form: 'relay', senderSessionId: 'main' }
      return { ...event, data: { ...event.data, content, source } }
    }),
  })

  test.for([
    ['a new one', story(), ['task']],
    ['a forked one', story().turn('inherited').fork(), ['inherited', 'task']],
  ])('is a prompt of %s, and a later message is none', async ([, child, prompts]) => {
    const { store } = scratchHome()
    const { header, events } = child.turn('task').turn('report')
    const untitled = events.map((event) =>
      event.type.startsWith('session/title') ? { ...event, type: 'feedback/record', data: {} } : event,
    )
    const { entries } = await historyOf(store(fromAgents({ header, events: untitled }, ['task', 'report'])))

    expect(entries.flatMap(({ kind, text }) => (kind === 'prompt' ? text : []))).toEqual(prompts)
  })
})
