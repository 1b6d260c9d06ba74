/** The host half on real DSH 0.2.1, with the shapes of later versions put on it. */
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { addBreaker, whileBroken } from '../support/dsh/breaker.ts'
import { addClock } from '../support/dsh/clock.ts'
import { addLaterHost } from '../support/dsh/later-host.ts'
import { call } from '../support/dsh/mock-model.ts'
import { after, eventsOf, IS_NEWEST } from '../support/dsh/moves.ts'
import { until } from '../support/dsh/until.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { run } from '../support/programs.ts'
import { refusal, SAVED } from '../support/replies.ts'

describe.runIf(IS_NEWEST)('on a later DSH', () => {
  const dsh = useDsh({
    patch: [{ id: 'subagent', config: { maxDepth: 2 } }],
    async beforeBoot(dsh) {
      for (const add of [addLaterHost, addBreaker, addClock]) await add(dsh)
    },
  })

  const write = (file_path: string, content = 'x') => call('write', { file_path, content })

  describe('a schedule', () => {
    const schedule = (title: string, target: string) =>
      call('schedule_create', { title, prompt: `water the ${title}`, every_seconds: 3600, target })
    const timesHeard = (title: string) =>
      dsh.model.requests.filter(
        ({ kind, prompt }) => kind === 'chat' && prompt.includes('REMINDER') && prompt.includes(title),
      ).length
    const scheduleId = async (chat) =>
      /schedule-[\w-]+/.exec(JSON.stringify(await eventsOf(chat, 'tool/result')))[0]

    test('for another session is named, rests while its turn is away, and runs again once it is back', async () => {
      dsh.model.on('apple', schedule('pinks', 'new_once'))
      dsh.model.on('banana', schedule('roses', 'new_once'), schedule('tulips', 'this_session'))
      const chat = await dsh.conversation('apple', 'banana')
      const { schedules, unchecked } = (await chat.preview('banana')).value
      expect([schedules.toSorted(), unchecked]).toEqual([['roses', 'tulips'], []])

      expect(await chat.recall('banana')).toMatchObject(SAVED)
      for (const times of [1, 2]) {
        await chat.command('/later 61')
        await until('the kept schedule', () => timesHeard('pinks') === times)
      }
      expect([timesHeard('roses'), timesHeard('tulips')]).toEqual([0, 0])

      expect(await chat.undo()).toMatchObject(SAVED)
      expect((await chat.say('cherry')).text).not.toContain('SCHEDULE CHANGE')
      await chat.command('/later 61')
      await until('both to run', () => timesHeard('roses') > 0 && timesHeard('tulips') > 0)
    })

    test('that a person paused stays paused, and the notice of that is no prompt', async () => {
      dsh.model.on('banana', schedule('ferns', 'new_once'))
      const chat = await dsh.conversation('apple', 'banana')
      await chat.command(`/pause ${await scheduleId(chat)}`)
      expect((await chat.say('cherry')).text).toContain('SCHEDULE CHANGE')
      expect((await chat.preview('banana')).value).toMatchObject({ schedules: [], removedTurns: 2 })

      await chat.recall('banana')
      await chat.undo()
      expect((await chat.preview('banana')).value.schedules).toEqual([])
    })

    test('is not paused by a recall in a fork', async () => {
      dsh.model.on('banana', schedule('lilies', 'new_once'))
      const chat = await dsh.conversation('apple', 'banana')
      const fork = await chat.fork()

      expect((await fork.preview('banana')).value.schedules).toEqual([])
      await fork.recall('banana')
      expect((await chat.preview('banana')).value.schedules).toEqual(['lilies'])
    })
  })

  describe('a subagent with a name', () => {
    const start = (name: string) =>
      call('subagent', { name, description: `The ${name}`, prompt: `be the ${name}` })
    const tell = (agent: string, message: string) => call('send_message', { agent, message })
    const told = (words: string) => (request) => request.kind === 'chat' && request.prompt.includes(words)
    const stopped = (chat, text: string) =>
      until('it to stop', async () => (await chat.preview(text)).value?.subagents.length === 0)

    test('that a removed turn gave more to do is named with its files, and is stopped', async () => {
      dsh.model.on('apple', start('picker'))
      dsh.model.on(after('be the picker'), 'All picked.')
      const chat = await dsh.conversation('apple')
      await until('its report', () => chat.requests('chat').at(-1).text.includes('All picked.'))
      await chat.idle()
      dsh.model.on('banana', tell('picker', 'now the plums'))
      dsh.model.on(told('now the plums'), write('plums.txt'))
      const working = dsh.model.hold(told('now the plums'))
      await chat.say('banana')
      await working.reached

      expect((await chat.preview('banana')).value).toMatchObject({
        subagents: ['The picker'],
        stays: { files: ['plums.txt'] },
      })
      expect(await chat.recall('banana', { stopWork: true })).toMatchObject(SAVED)
      await chat.undo()
      await stopped(chat, 'banana')
    })

    test('is found by its path, and its word to the top session waits while that turn is away', async () => {
      dsh.model.on('apple', start('reviewer'))
      dsh.model.on(after('be the reviewer'), start('checker'))
      const reviewing = dsh.model.hold(after('be the reviewer'))
      const checking = dsh.model.hold(after('be the checker'))
      const chat = await dsh.conversation('apple')
      await Promise.all([reviewing.reached, checking.reached])
      dsh.model.on('banana', tell('reviewer/checker', 'now the figs'))
      dsh.model.on(told('now the figs'), write('figs.txt'))
      const working = dsh.model.hold(told('now the figs'), tell('lead', 'There are nine.'))
      const done = dsh.model.hold(told('now the figs'))
      await chat.say('banana')
      checking.release()
      await working.reached

      expect((await chat.preview('banana')).value).toMatchObject({
        subagents: ['The checker'],
        stays: { files: ['figs.txt'] },
      })
      await chat.recall('banana')
      working.release()
      await done.reached
      expect((await chat.say('cherry')).text).not.toContain('nine')

      await chat.undo()
      expect((await chat.say('damson')).text).toContain('There are nine.')
    })
  })

  test('a session that is not live is read, and one that does not exist is not found', async () => {
    dsh.model.on('apple', call('subagent', { description: 'Dig', prompt: 'dig deep' }))
    const chat = await dsh.conversation('apple')
    const [{ data }] = await eventsOf(chat, 'subagent/catalog')
    const watch = { paths: ['sessionQuery.observeSession'], how: 'watch' } as const

    const { result } = await until('DSH to unload the subagent', async () => {
      const read = await whileBroken(dsh, watch, () => dsh.post('/recall/view', { sessionId: data.childId }))
      return read.used.length > 0 && read
    })
    expect(result.value.eventCount).toBeGreaterThan(5)
    expect(await dsh.post('/recall/view', { sessionId: 'nobody' })).toMatchObject(
      refusal(404, 'session-not-found'),
    )
  })

  test('a file that a removed turn wrote has to be read again, and no other file has', async () => {
    const content = (name: string) => readFile(join(dsh.project, name), 'utf8')
    await writeFile(join(dsh.project, 'seen.txt'), 'mine')
    dsh.model.on('apple', write('notes.txt', 'first'))
    dsh.model.on('banana', write('notes.txt', 'second'), call('read', { file_path: 'seen.txt' }))
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')

    const edit = call('edit', { file_path: 'notes.txt', old_string: 's', new_string: 'z' })
    dsh.model.on('cherry', write('notes.txt', 'blind'), edit, write('seen.txt', 'unread'))
    await chat.say('cherry')
    expect([await content('notes.txt'), await content('seen.txt')]).toEqual(['second', 'unread'])

    dsh.model.on('damson', call('read', { file_path: 'notes.txt' }), write('notes.txt', 'third'))
    await chat.say('damson')
    expect(await content('notes.txt')).toBe('third')
  })

  test('a write that fails before its step leaves no wake behind to cost a turn', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    const broken = { paths: ['session.append'], how: 'throwing', message: 'no room' } as const
    const { result } = await whileBroken(dsh, broken, () => chat.recall('banana'))
    expect(result).toMatchObject(refusal(500, 'INTERNAL'))

    await chat.say('cherry')
    expect(chat.requests('chat').map(({ prompts }) => prompts.at(-1))).toEqual(['apple', 'banana', 'cherry'])
    expect(chat.requests('chat').at(-1).text).not.toContain('nothing to act on')
  })

  test('a file that a command wrote in a worktree is named with that folder', async () => {
    await run('git', ['init', '-q'], { cwd: dsh.project })
    await mkdir(join(dsh.project, 'worktree'))
    dsh.model.on('banana', call('bash', { command: 'echo x > worktree/made.txt', description: 'Make it' }))
    const chat = await dsh.conversation('apple', 'banana')
    expect((await chat.preview('banana')).value.stays.files).toEqual(['worktree/made.txt'])
  })
})
