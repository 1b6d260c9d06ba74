import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { dshRecall } from '../../support/cli.ts'

const unchanged = (text) => text
const withoutReplayState = (text) => text.replaceAll('"replayState"', '"other"')

test.for([
  ['DSH 0.2 sent it to DeepSeek', '0.2', 'anthropic', unchanged, ''],
  ['DSH 0.1 sent it to DeepSeek', '0.1.5', 'openai', unchanged, ''],
  ['DSH 0.2 used the other format', '0.2', 'openai', unchanged, 'it used the format anthropic'],
  ['DSH 0.1 used the other format', '0.1.5', 'anthropic', unchanged, 'it used the format openai'],
  ['it is older than the upgrade of its log', '0.2', 'anthropic', withoutReplayState, 'the format openai'],
  [
    'it went to another provider',
    '0.2',
    'anthropic',
    (text) => text.replaceAll('deepseek-official', 'anthropic'),
    'the provider was "anthropic"',
  ],
  [
    'its system prompt is in sections',
    '0.2',
    'anthropic',
    (text) => text.replaceAll('"kind":"system-prompt"', '"kind":"system-prompt","sections":[]'),
    'later than 0.2.1',
  ],
])('replay --format says whether a request is exact, where %s', async ([, line, format, change, warning]) => {
  const folder = await mkdtemp(join(tmpdir(), 'dsh-recall-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  // The fixture holds several logs, one after the other.
  const [text] = readFileSync(
    new URL(`../../fixtures/recorded/${String(line)}.jsonl`, import.meta.url),
    'utf8',
  ).split(/^(?=\{"type":"session",)/m)
  const file = join(folder, 'log.jsonl')
  await writeFile(file, change(text))
  const at = String(Number(/"assistant\/message","seq":(\d+)/.exec(text)[1]) - 1)

  const { status, stdout, stderr } = await dshRecall(['replay', file, '--at', at, '--format', format])

  expect([status, JSON.parse(stdout).stream]).toEqual([0, true])
  expect(stderr).toMatch(warning || /^$/)
})
