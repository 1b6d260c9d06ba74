/** What goes back with the conversation, and what stays and is named. */
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { addClock } from '../support/dsh/clock.ts'
import { run } from '../support/dsh/install.ts'
import { call } from '../support/dsh/mock-model.ts'
import { after, allowCode, eventsOf, IS_NEWEST, logged, withPreset } from '../support/dsh/moves.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { SAVED } from '../support/replies.ts'

/** Stands in for the person at the page, who approves every plan and no command. */
const REVIEWER = `
  export function apply(ctx) {
    const answers = [{ id: 'plan-review', selected: ['Approve'] }]
    ctx.on('user-questions/request', async () => ({ answers }), { prepend: true })
    ctx.on('approval/request', async () => 'rejected', { prepend: true })
  }`

const dsh = useDsh({
  async beforeBoot(dsh) {
    await mkdir(join(dsh.project, 'shed'))
    await dsh.addHostPlugin('reviewer', REVIEWER)
    await addClock(dsh)
  },
})

const read = (file_path: string) => call('read', { file_path })
const write = (file_path: string, content = 'by the model') => call('write', { file_path, content })
const bash = (command: string, more = {}) => call('bash', { command, description: 'Run it', ...more })
const byHand = (name: string, text: string) => writeFile(join(dsh.project, name), text)
const textIn = (name: string) => readFile(join(dsh.project, name), 'utf8')
const staysOf = async (chat, text: string) => (await chat.preview(text)).value.stays

async function reported(chat, task: string) {
  await until('the report', () => chat.requests('chat').some(({ text }) => text.includes(`Done: ${task}`)))
  await chat.idle()
}

describe.each([
  ['write', write],
  [
    'edit',
    (file_path) => call('edit', { file_path, old_string: 'by ', new_string: 'by the model, not by ' }),
  ],
])('a read licenses no %s while its turn is away', (tool, change) => {
  test('so an edit by hand is kept; after an undo it does again', async () => {
    const name = `${tool}-twice.txt`
    await byHand(name, 'by someone')
    for (const prompt of ['apple', 'banana']) dsh.model.on(prompt, read(name), 'Read.')
    const chat = await dsh.conversation('apple')
    await byHand(name, 'by hand')
    await chat.say('banana')
    await chat.recall('banana')

    dsh.model.on('cherry', change(name))
    expect((await chat.say('cherry')).text).toContain('changed since it was read')
    expect(await textIn(name)).toBe('by hand')

    await chat.undo()
    dsh.model.on('damson', change(name))
    await chat.say('damson')
    expect(await textIn(name)).toContain('by the model')
  })

  test('if it was the only one, until the file is read again', async () => {
    const name = `${tool}-once.txt`
    await byHand(name, 'by hand')
    dsh.model.on('banana', read(name))
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')

    dsh.model.on('cherry', change(name))
    await chat.say('cherry')
    expect(await textIn(name)).toBe('by hand')

    dsh.model.on('damson', read(name), change(name))
    await chat.say('damson')
    expect(await textIn(name)).toContain('by the model')
  })
})

test('the to-do list is that of the last turn that stands', async () => {
  const todos = [{ content: 'Pick the apples', status: 'pending' }]
  dsh.model.on('apple', call('todo_write', { todos }))
  const chat = await dsh.conversation('apple', 'banana')
  const listed = async () => (await chat.projections()).todos ?? []

  await chat.recall('banana')
  expect(await listed()).toEqual(todos)
  await chat.recall('apple')
  expect(await listed()).toEqual([])
  await chat.say('cherry')
  await chat.undo()
  expect(await listed()).toEqual(todos)
})

describe('plan mode', () => {
  const POLICY = 'You are in plan mode'

  test('stays on, and is named, if it was turned on later', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.command('/plan')
    await chat.say('cherry')

    expect((await staysOf(chat, 'banana')).planMode).toBe(true)
    await chat.recall('banana')
    expect((await chat.say('damson')).text).toContain(POLICY)
  })

  test('is on again, and the model is not told otherwise, if it was turned off later', async () => {
    const chat = await dsh.conversation('apple')
    await chat.command('/plan')
    await chat.say('banana')
    await chat.command('/plan off')

    await chat.recall('banana')
    const { text } = await chat.say('cherry')
    expect(text).toContain(POLICY)
    expect(text).not.toContain('back to the default mode')
  })

  test.runIf(IS_NEWEST)('is on again once the approval of a plan is recalled', async () => {
    dsh.model.on('banana', call('exit_plan_mode', { plan: '# Peel it' }))
    const chat = await dsh.conversation('apple')
    await chat.command('/plan')
    expect((await chat.say('banana')).text).toContain('Plan approved')

    await chat.recall('banana')
    expect((await chat.projections()).plan.active).toBe(true)
    expect((await chat.say('cherry')).text).toContain(POLICY)
  })

  test.runIf(IS_NEWEST)(
    'stays on if the turn is stopped between the approval and the next step',
    async () => {
      dsh.model.on('banana', {
        calls: [...call('exit_plan_mode', { plan: '# Peel it' }).calls, ...bash('sleep 60').calls],
      })
      const chat = await dsh.conversation('apple')
      await chat.command('/plan')
      await chat.send('banana')
      await logged(chat, 'job/registered')

      expect(await chat.recall('banana', { stop: true })).toMatchObject(SAVED)
      await chat.say('cherry')
      expect((await chat.projections()).plan).toEqual({ active: true, pending: false })
    },
  )

  test('stays on if it was turned off in the turn that is stopped', async () => {
    const chat = await dsh.conversation('apple')
    await chat.command('/plan')
    await chat.begin('banana')
    await chat.command('/plan off')

    expect(await chat.recall('banana', { stop: true })).toMatchObject(SAVED)
    expect((await chat.projections()).plan).toEqual({ active: true, pending: false })
    expect((await chat.say('cherry')).text).toContain(POLICY)
  })
})

test('an access mode that was changed in the removed turns stays, and is named', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  await chat.command('/permission read-only')
  await chat.say('cherry')

  expect((await staysOf(chat, 'cherry')).accessMode).toBeNull()
  expect((await staysOf(chat, 'banana')).accessMode).toBe('read-only')
  await chat.recall('banana')
  dsh.model.on('damson', write('forbidden.txt'))
  await chat.say('damson')
  await expect(textIn('forbidden.txt')).rejects.toThrow('ENOENT')
})

describe.runIf(IS_NEWEST)('on DSH 0.2', () => {
  test('the working directory goes back, and files are named from the session’s own', async () => {
    dsh.model.on(after('banana'), call('working_directory', { cd: 'shed' }), write('inside.txt'))
    const chat = await dsh.conversation('apple', 'banana')
    expect((await staysOf(chat, 'banana')).files).toEqual(['shed/inside.txt'])

    await chat.recall('banana')
    dsh.model.on('cherry', write('outside.txt'))
    expect((await chat.say('cherry')).text).not.toContain(join(dsh.project, 'shed'))
    expect(await textIn('outside.txt')).toBe('by the model')

    await chat.undo()
    expect((await chat.projections()).workingDirectory).toBe(join(dsh.project, 'shed'))
  })

  test('a stopped turn leaves no note of its change of directory', async () => {
    const calls = [...call('working_directory', { cd: 'shed' }).calls, ...bash('sleep 60').calls]
    dsh.model.on('banana', { calls })
    const chat = await dsh.conversation('apple')
    await chat.send('banana')
    await logged(chat, 'job/registered')

    expect(await chat.recall('banana', { stop: true })).toMatchObject(SAVED)
    const { text } = await chat.say('cherry')
    expect(text).not.toMatch(/working directory changed|sleep 60/)
  })

  test('the model knows the date after the first prompt is recalled, and is told it once', async () => {
    const chat = await dsh.conversation('apple')
    await chat.recall('apple')
    await dsh.restart('SIGKILL')
    await chat.say('banana')
    expect((await chat.say('cherry')).text.match(/Time sampled while preparing/g)).toHaveLength(1)
  })

  test('a reply that is regenerated a day after the turn before it gets today’s date', async () => {
    const chat = await dsh.conversation('apple')
    await chat.command('/later 1440')
    const first = await chat.say('banana')
    expect(first.text.match(/Time sampled while preparing/g)).toHaveLength(2)

    await chat.resend('banana')
    expect(chat.requests('chat').at(-1).text).toBe(first.text)
  })

  test('what a kept subagent did at the word of a removed turn is named, and no more', async () => {
    dsh.model.on('banana', call('subagent', { description: 'Rake', prompt: 'rake here' }))
    dsh.model.on(
      after('rake here'),
      write('raked-here.txt'),
      'Done: rake here',
      write('raked-there.txt'),
      'Done: rake there',
    )
    const chat = await dsh.conversation('banana')
    await reported(chat, 'rake here')
    const [{ data }] = await eventsOf(chat, 'subagent/catalog')
    dsh.model.on('cherry', call('send_message', { agent_id: data.childId, message: 'rake there' }))
    await chat.say('cherry')
    await reported(chat, 'rake there')

    expect((await staysOf(chat, 'cherry')).files).toEqual(['raked-there.txt'])
  })

  test('a command that DSH refused is not named, and one that failed is', async () => {
    const wider = { sandbox_permissions: 'danger-full-access', justification: 'It needs more room.' }
    dsh.model.on(
      'banana',
      bash('exit 3'),
      bash('echo refused', wider),
      bash('echo invalid', { description: '' }),
    )
    const chat = await dsh.conversation('banana')
    expect((await staysOf(chat, 'banana')).commands).toEqual(['exit 3'])
  })

  test('files written by `run_code`, a subagent and a workflow are named, after a restart too', async () => {
    const code = "return await tools.write({ file_path: 'by-code.txt', content: 'x' })"
    const coded = await withPreset(dsh, 'ptc')
    await allowCode(coded)
    dsh.model.on('apple', call('run_code', { code, description: 'Write' }))
    await coded.say('apple')
    expect((await staysOf(coded, 'apple')).files).toEqual(['by-code.txt'])

    const meta = { name: 'chores', description: 'Do the chores' }
    dsh.model.on(
      'banana',
      call('workflow', { meta, script: "return await agent('sweep up')" }),
      call('subagent', { description: 'Dig', prompt: 'dig deep' }),
    )
    dsh.model.on(after('sweep up'), write('by-workflow.txt'))
    dsh.model.on(after('dig deep'), bash('true'), write('by-subagent.txt'), 'Done: dig deep')
    const chat = await dsh.conversation()
    await allowCode(chat)
    await chat.say('banana')
    await reported(chat, 'dig deep')
    await dsh.restart()

    expect(await staysOf(chat, 'banana')).toMatchObject({
      files: ['by-workflow.txt', 'by-subagent.txt'],
      commands: ['true'],
    })
  })

  test('in a Git repository, a file that a command wrote is named', async () => {
    await run('git', ['init', '-q'], { cwd: dsh.project })
    dsh.model.on('banana', bash('echo x > shed/by-shell.txt'))
    const chat = await dsh.conversation('apple', 'banana')
    expect((await staysOf(chat, 'banana')).files).toEqual(['shed/by-shell.txt'])
  })
})
