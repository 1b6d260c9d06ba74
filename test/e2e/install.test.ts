import { cp, realpath, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Dsh } from '../support/dsh/dsh.ts'
import { addPlugin, PROJECT } from '../support/dsh/install.ts'
import { until } from '../support/dsh/until.ts'
import { prepared } from '../support/dsh/use-dsh.ts'
import { SAVED } from '../support/replies.ts'

async function boot(options) {
  const dsh = new Dsh(options)
  onTestFinished(() => dsh.dispose())
  await dsh.start()
  return dsh
}

test('a built checkout can be installed by its path', async () => {
  const dsh = await boot({
    async beforeBoot({ home, project }) {
      const checkout = join(project, 'checkout')
      await cp(prepared.packageFolder, checkout, { recursive: true })
      await symlink(await realpath(join(PROJECT, 'node_modules')), join(checkout, 'node_modules'))
      await addPlugin(home, checkout)
    },
  })
  const chat = await dsh.conversation('apple')
  expect(await chat.recall('apple')).toMatchObject(SAVED)
  expect(dsh.output).not.toContain('dsh-recall-kit:')
})

test.each(['exact', 'prefix'])(
  'DSH boots, and says why recall is off, if another plugin has the %s route',
  async (kind) => {
    const dsh = await boot({
      template: prepared.template,
      async beforeBoot(dsh) {
        // It waits for a late service, so that it registers after a plugin that did not wait would.
        const source = `
        export const inject = ['webServer', 'connection', 'agents']
        export function apply(ctx) {
          ctx.webServer.register({ kind: '${kind}', path: '/recall', handler: (_, res) => res.writeHead(418).end() })
        }`
        await dsh.addHostPlugin('rival', source)
      },
    })
    await until('the warning', () => dsh.output.includes('another plugin serves /recall'))
    expect(await dsh.post('/recall', {})).toMatchObject({ status: 418 })
    expect((await (await dsh.conversation()).say('apple')).prompts).toEqual(['apple'])
  },
)

test('without the plugin its route is gone, a recall holds, and /compact works; then it loads again', async () => {
  const dsh = await boot({ template: prepared.template })
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.recall('cherry')
  const isServed = async () => (await dsh.post('/recall', {})).error?.code === 'BAD_REQUEST'
  async function setLoaded(loaded: boolean) {
    await dsh.addRow({ id: 'dsh-recall-kit', disabled: !loaded })
    await until(`the plugin to ${loaded ? 'load' : 'unload'}`, async () => (await isServed()) === loaded)
  }

  await setLoaded(false)
  await chat.compact()
  expect((await chat.say('damson')).text).not.toContain('cherry')

  await setLoaded(true)
  expect(await chat.recall('damson')).toMatchObject(SAVED)
})
