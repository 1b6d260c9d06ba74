/** `replay` of a log that a crash has cut off gives the messages that DSH derives once it has closed the turn. */
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { story } from '../../src/testing/index.ts'
import { dshRecall } from '../support/cli.ts'
import { opened } from '../support/dsh/judge.ts'
import { lineNamed } from '../support/dsh/lines.ts'
import * as published from '../support/dsh/published.ts'
import { installDsh } from '../support/dsh/runtime.ts'
import { scratchHome } from '../support/home.ts'

async function sessionPackageOf(line) {
  const { resolve } = createRequire(join(await installDsh(lineNamed(line)), 'node_modules/anchor.js'))
  return import(resolve('@deepseek-ai/dsh-session'))
}

const derivedBy = ({ Session, interruptedTurnClosers }, { header, events }) =>
  Session.create(header.id, [...events, ...interruptedTurnClosers(events)]).deriveMessages()

test.for([
  { line: '0.2', derive: async (log) => (await opened(log)).messages },
  { line: '0.1.5', derive: async (log) => derivedBy(await sessionPackageOf('0.1.5'), log) },
  { line: '0.1.2', derive: async (log) => derivedBy(await sessionPackageOf('0.1.2'), log) },
  { line: '0.1.0', derive: (log) => derivedBy(published, log) },
])('on DSH $line, wherever a turn with tool calls is cut off', async ({ line, derive }) => {
  const { store } = scratchHome()
  const { header, events } = story(lineNamed(line).format).turn('Look', { tools: [[{}, {}], {}] })
  const closerIds = new Set()
  for (const { seq } of events.filter(({ type }) => type !== 'assistant/chunk')) {
    const log = { header, events: events.slice(0, seq + 1) }
    const { messages } = JSON.parse((await dshRecall(['replay', store(log), '--json'])).stdout)
    expect(messages).toEqual(await derive(log))
    for (const { id } of messages) if (id.startsWith('interrupted-')) closerIds.add(id)
  }
  expect(closerIds.size).toBeGreaterThan(3)
})
