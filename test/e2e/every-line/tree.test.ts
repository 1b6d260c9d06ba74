import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { useBrowser } from '../../support/browser/use-browser.ts'
import { call } from '../../support/dsh/mock-model.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

const dsh = useDsh()
const open = useBrowser()

test('/attempts shows an attempt that was set aside, gives its patch, and branches from it', async () => {
  const file = join(dsh.project, 'fruit.txt')
  writeFileSync(file, 'ripe\n')
  const edit = call('edit', { file_path: 'fruit.txt', old_string: 'ripe', new_string: 'rotten' })
  dsh.model.on(
    'banana',
    call('read', { file_path: 'fruit.txt' }),
    edit,
    call('write', { file_path: 'new.txt', content: 'new\n' }),
  )
  const chat = await dsh.conversation('apple', 'banana')
  await chat.resend('banana', 'cherry')
  const tab = await open(chat)

  await tab.composer.fill('/attempts banana')
  await tab.composer.press('Enter')
  await tab.dialog.getByRole('tab', { name: 'Changes' }).click()
  await tab.dialog.locator('[data-diff]', { hasText: 'rotten' }).waitFor()
  await tab.page.screenshot({
    path: join(import.meta.dirname, `../artifacts/tree-${dsh.line.name}.png`),
    animations: 'disabled',
  })
  expect(await tab.draft()).toBe('')
  const [download] = await Promise.all([
    tab.page.waitForEvent('download'),
    tab.button('Download patch').click(),
  ])
  execFileSync('git', ['apply', '-R', await download.path()], { cwd: dsh.project, stdio: 'pipe' })
  expect(readFileSync(file, 'utf8')).toBe('ripe\n')
  expect(() => readFileSync(join(dsh.project, 'new.txt'))).toThrow('ENOENT')

  // DSH's own card of a turn's changes gets this answer in every branch.
  tab.expectErrors(/404.*changes\.summary/)
  await tab.confirm('Branch from this attempt')
  await expect.poll(() => tab.prompts()).toEqual(['apple', 'banana'])
  expect((await chat.say('damson')).prompts).toEqual(['apple', 'cherry', 'damson'])
})
