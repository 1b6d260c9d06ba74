import { join } from 'node:path'
import { expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { addPlugin, PROJECT } from '../../support/dsh/install.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const NEIGHBOUR = join(PROJECT, 'test/support/browser/neighbour')

const dsh = useDsh({ beforeBoot: ({ home }) => addPlugin(home, NEIGHBOUR) })
const open = useBrowser()

test('another plugin’s /recall costs only the command', async () => {
  const tab = await open(await dsh.conversation('apple', 'banana'))
  await tab.composer.pressSequentially('/')
  await tab.page.getByRole('option', { name: /compact/i }).waitFor()
  await tab.composer.pressSequentially('recall')
  await tab.page.getByText('The neighbour’s own command').waitFor()
  await tab.composer.press('Enter')
  await tab.page.getByText('The neighbour answered.').waitFor()

  await tab.recall('banana')
  await expect.poll(() => tab.prompts()).toEqual(['apple'])
})

test('rows that another plugin has cut stay hidden', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.post('/neighbour/cut', { boundary: (await chat.message('banana')).seq })
  const tab = await open(chat)
  expect(await tab.notices.innerText()).toContain('2 turns')

  await chat.say('damson')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'damson'])
  expect(await tab.chatText()).not.toMatch(/banana|cherry/)
})

test('unloading the plugin gives DSH its page back, and loading it again works', async () => {
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  await tab.recall('banana')
  await expect.poll(() => tab.draft()).toBe('banana')
  const setDisabled = (disabled) =>
    tab.page.evaluate(async (value) => {
      const entries = [...window.neighbour.get('loader').entries()]
      await entries.find(({ options }) => options.name === 'dsh-recall-kit').update({ disabled: value })
    }, disabled)

  await setDisabled(true)
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
  await expect.poll(() => tab.page.content()).not.toMatch(/dsh-recall-button|recall-notice/)

  await setDisabled(false)
  await expect.poll(() => tab.prompts()).toEqual(['apple'])
  await expect.poll(() => tab.button('Recall this turn').count()).toBe(1)
  // What the first load had put in the composer is still known, and nothing of that load is left to watch it.
  await tab.undo()
  await expect.poll(() => tab.draft()).toBe('')
  await tab.send('cherry')
  await tab.page.getByText('Reply to: cherry').waitFor()
  expect(await tab.page.getByRole('alert').count()).toBe(0)
})

test('a button that throws is reported, and DSH’s row goes on working', async () => {
  const chat = await dsh.conversation('apple')
  const tab = await open(chat)
  await tab.page.evaluate(() => {
    const entry = window.neighbour
      .get('slots')
      .entries('conversation.chat.node')
      .find(({ options }) => options.key === 'user')
    const draw = entry.component.type
    entry.component = (props) => draw({ ...props, useSession: undefined })
  })
  await chat.say('banana')

  expect(await tab.page.getByRole('alert').innerText()).toContain('cannot add its button')
  await expect.poll(() => tab.button('Copy', tab.row('banana')).count()).toBe(1)
})

test.for(['a function', 'a class', 'a frame around DSH’s own'])(
  'the buttons stay, once each, when another plugin draws the bubble with %s',
  async (kind) => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.resend('banana', 'cherry')
    const tab = await open(chat)
    await tab.page.evaluate((chosen) => {
      const { createElement, Component } = window.React
      const [slots, name] = [window.neighbour.get('slots'), 'conversation.chat.node']
      const shipped = slots.entries(name).find(({ options }) => options.key === 'user')
      const bubble = (content) => createElement('div', { className: 'foreign' }, content)
      const plain = ({ node }) => bubble(node.data.content[0].text)
      const components = {
        'a function': plain,
        'a class': class extends Component {
          render = () => plain(this.props)
        },
        'a frame around DSH’s own': (props) => bubble(createElement(shipped.component, props)),
      }
      slots.register({ name, key: 'user', priority: -1, locale: shipped.locale }, components[chosen])
    }, kind)
    await expect.poll(() => tab.page.locator('.foreign').count()).toBe(2)

    await tab.button('Previous attempt').click()
    await tab.row('banana').waitFor()
    await tab.edit('banana', 'damson')
    await tab.page.getByText('Reply to: damson').waitFor()
    await chat.idle()
    await tab.recall('damson')
    await expect.poll(() => tab.prompts()).toEqual(['apple'])
    expect(await tab.page.getByRole('alert').count()).toBe(0)
  },
)

test('the words follow DSH’s language as it is switched, refusals included', async () => {
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  await chat.recall('cherry')
  const tab = await open(chat)
  tab.expectErrors(/409|422/)
  await tab.page.evaluate(() => window.neighbour.get('locale').setLocale('zh'))
  await tab.notices.getByText('已撤回的消息').waitFor()

  await tab.button('撤回此轮对话', tab.row('banana')).click()
  await tab.dialog.getByText('移除 1 轮').waitFor()
  await chat.recall('banana')
  await tab.button('撤回', tab.dialog).click()
  expect(await tab.dialog.getByRole('alert').innerText()).toBe('这条消息已被撤回。')
})
