/** A key goes through a real DSH by every way that we know, and is then erased from the whole of its home. */
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { dshRecall } from '../../support/cli.ts'
import { Dsh } from '../../support/dsh/dsh.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { prepared } from '../../support/dsh/use-dsh.ts'
import { scratchHome } from '../../support/home.ts'
import { filesHolding } from '../../support/stored-text.ts'

const KEY = 'sk-live-4Fq9Zr7Lm2Xc8Vb1Nd6Hs3Tj5Wp0GyKe'
const signaturesIn = ({ body }) => JSON.stringify(body.messages).match(/signed-[\w-]+/g) ?? []

test('no file of the home or of long tool output holds the key, and each session goes on', async () => {
  const TMPDIR = join(scratchHome().home, 'temp')
  mkdirSync(TMPDIR)
  const dsh = new Dsh({ template: prepared.template, env: { TMPDIR } })
  onTestFinished(() => dsh.dispose())
  await dsh.start()
  const bash = (command) => call('bash', { command, description: 'Try the key' })
  dsh.model.on(
    'Deploy',
    { reasoning: `The key is ${KEY}.`, ...bash(`echo '{"key":"${KEY}"}'`) },
    bash(`echo ${KEY}; seq 50000; echo ${KEY}`),
    call('todo_write', { todos: [{ content: `Rotate ${KEY}`, status: 'pending' }] }),
    call('subagent', { description: 'Check', prompt: `Check ${KEY}`, run_in_background: false }),
    `Done with ${KEY}.`,
  )
  const chat = await dsh.conversation(`Deploy with ${KEY} now`, 'banana', 'cherry')
  const fork = await chat.fork()
  const lastBefore = await fork.say('in the branch')
  await chat.compact()
  await chat.recall('cherry')
  await chat.undo()
  await chat.stored()
  const before = (await chat.events()).map(({ seq, type }) => [seq, type])

  const erase = (...args) =>
    dshRecall(['erase', '--write', ...args], { env: { DSH_HOME: dsh.home, TMPDIR }, input: KEY })
  expect(await erase('--all')).toMatchObject({ status: 1, stdout: '' })
  await dsh.stop()
  expect(filesHolding(KEY, dsh.home).filter((file) => file.startsWith('sessions'))).toHaveLength(3)
  expect(filesHolding(KEY, dsh.home).filter((file) => file.startsWith('storages'))).not.toEqual([])
  expect(filesHolding(KEY, TMPDIR)).not.toEqual([])

  expect(await erase(chat.id, '--dsh-stopped')).toMatchObject({ status: 0, stderr: '' })
  expect([...filesHolding(KEY, dsh.home), ...filesHolding(KEY, TMPDIR)]).toEqual([])

  await dsh.start()
  const request = await fork.say('damson')
  expect(request.text).toContain(`Deploy with ${'*'.repeat(KEY.length)} now`)
  // Only DSH 0.2 speaks the format in which the mock signs its thinking.
  expect([signaturesIn(lastBefore).length > 0, signaturesIn(request)]).toEqual([
    'system' in lastBefore.body,
    [],
  ])
  expect((await chat.say('elder')).text).not.toContain(KEY.slice(0, 10))
  await chat.compact()
  expect((await chat.events()).map(({ seq, type }) => [seq, type]).slice(0, before.length)).toEqual(before)
  await dsh.stop()
  expect(filesHolding(KEY, dsh.home)).toEqual([])
})
