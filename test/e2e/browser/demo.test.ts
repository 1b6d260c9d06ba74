import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, readdir, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { launchChromium } from '../../support/browser/chromium.ts'
import { collectErrors } from '../../support/browser/page-errors.ts'
import { Tab } from '../../support/browser/tab.ts'
import { PROJECT } from '../../support/dsh/install.ts'

test('the demo serves a conversation to recall, and Ctrl+C leaves nothing behind', async () => {
  const scratch = await mkdtemp(join(tmpdir(), 'demo-test-'))
  // In a process group of its own, as under a terminal.
  const demo = spawn(process.execPath, ['scripts/demo.ts'], {
    cwd: PROJECT,
    env: { ...process.env, TMPDIR: scratch },
    stdio: ['ignore', 'pipe', 'inherit'],
    detached: true,
  })
  const exited = once(demo, 'exit')
  const browser = await launchChromium()
  onTestFinished(async () => {
    demo.kill()
    await Promise.all([exited, browser.close()])
    await rm(scratch, { recursive: true })
  })
  let output = ''
  demo.stdout.on('data', (bytes) => (output += bytes))
  await expect.poll(() => output, { timeout: 180_000 }).toContain('Ctrl+C')
  const [url] = /http:\S+/.exec(output)

  const page = await browser.newPage({ locale: 'en-US' })
  const tab = new Tab(page, collectErrors(page))
  await page.goto(url)
  await tab.switchTo(/Open "(.*?)"/.exec(output)[1])
  await tab.button('Next attempt').click()
  await tab.row('Windows').waitFor()
  await tab.recall('Rewrite it in Perl')
  await tab.send('Keep it in shell.')
  await expect.poll(() => tab.chatText()).toMatch(/from you:\s+Write a shell script[^\n]*\s+Keep it in shell/)
  expect(tab.errors).toEqual([])

  process.kill(-demo.pid!, 'SIGINT')
  expect(await exited).toEqual([0, null])
  expect(() => process.kill(-demo.pid!, 0)).toThrow('ESRCH')
  expect((await readdir(scratch)).filter((name) => name.startsWith('dsh-recall'))).toEqual([])
}, 300_000)
