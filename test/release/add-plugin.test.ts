/** The way in for someone with no terminal. The desktop app shows the same page. */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import english from '../../locale/en.json' with { type: 'json' }
import { useBrowser } from '../support/browser/use-browser.ts'
import { Dsh } from '../support/dsh/dsh.ts'
import { PROJECT, dshPlugin, prepare, run } from '../support/dsh/install.ts'

const { tarball } = await prepare()
const open = useBrowser()

/** DSH must not reach the network, so the dependencies are downloaded beforehand, and its pnpm runs offline. */
async function offlineDsh() {
  const env = {
    pnpm_config_offline: 'true',
    pnpm_config_registry: (await run('pnpm', ['config', 'get', 'registry'])).trim(),
  }
  const patch = [
    { id: 'plugin-manager', config: { fallbackRegistries: [] } },
    { id: 'ui-plugin-manager', config: { registryProbeEnabled: false } },
  ]
  async function beforeBoot({ project }: Dsh) {
    const [store, cache] = [join(project, '../store'), join(project, '../cache')]
    Object.assign(env, { pnpm_config_store_dir: store, pnpm_config_cache_dir: cache })
    await dshPlugin(join(project, '../other-home'), [
      'add',
      tarball,
      '--store-dir',
      store,
      '--cache-dir',
      cache,
    ])
  }
  return new Dsh({ env, patch, beforeBoot })
}

test("a tarball's path pasted into Add plugin gives a working recall, with no script to allow", async () => {
  const dsh = await offlineDsh()
  onTestFinished(() => dsh.dispose())
  await dsh.start()
  const chat = await dsh.conversation('apple', 'banana')
  const tab = await open(chat)
  const { page } = tab
  await page.getByText('Plugins', { exact: true }).click()
  await tab.button('Add plugin').click()
  await page.getByLabel('Package name or address').fill(tarball)
  await tab.button('Install').click()
  await tab.confirm('Enable now')
  await tab.button('View Recall').click()
  await page.getByText(english.meta.description).first().waitFor()
  const icon = await readFile(join(PROJECT, 'icon.svg'), 'base64')
  await page.locator(`img[src$="${icon}"]`).first().waitFor()

  const again = await open(chat)
  await again.recall('banana')
  expect((await chat.say('cherry')).prompts).toEqual(['apple', 'cherry'])
})
