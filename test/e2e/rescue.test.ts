/** One command rescues a home full of harmed logs, and DSH 0.2 goes on with each of them. */
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readEveryRow } from '../../src/log/codec/read.ts'
import { encodeLog } from '../../src/log/index.ts'
import { REPAIR_LIMITS } from '../../src/offline/mend/repair.ts'
import { dshRecall, jsonLines } from '../support/cli.ts'
import { Conversation } from '../support/dsh/conversation.ts'
import { place } from '../support/dsh/judge.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { FIELD_LOGS, HARMED } from '../support/field.ts'

const LOGS = [
  ...(await Promise.all(
    Object.entries(FIELD_LOGS).map(async ([name, text]) => ({
      name,
      log: await readEveryRow(Buffer.from(text), REPAIR_LIMITS),
    })),
  )),
  // The logs above are of v0 and v4. DSH's loader gets every kind in every format in the unit tests.
  ...HARMED.filter(({ log }) => process.env.EVERY_FORMAT || log.header.version === 3),
].map((harmed, index) => ({ ...harmed, id: `harmed-${index}` }))

/** Nothing tells which of its two writers made the recall. */
const LEFT = 'two-writers-recall-v0'
/** Only its parent can talk to a subagent. */
const SUBAGENT = 'descriptor-2-v0'
const idOf = (name) => LOGS.find((each) => each.name === name).id

let results
// No plugin is installed: a repaired log has to work in DSH alone.
const dsh = useDsh({
  template: undefined,
  async beforeBoot({ home, project }) {
    for (const { id, log } of LOGS)
      place(encodeLog({ ...log.header, id, cwd: project }, log.events, 'zstd'), join(home, 'sessions'))
    const { stdout } = await dshRecall([
      'repair',
      '--all',
      '--write',
      '--dsh-stopped',
      '--json',
      '--home',
      home,
    ])
    results = jsonLines(stdout)
  },
})

test('the repair names the one log that it leaves', async () => {
  expect(results).toHaveLength(LOGS.length)
  expect(results.filter(({ ok, upgrades = ok }) => !upgrades)).toMatchObject([
    { file: expect.stringContaining(`/${idOf(LEFT)}/`), obstacle: expect.stringContaining('two processes') },
  ])
})

test.for(LOGS.filter(({ name }) => name !== LEFT && name !== SUBAGENT))(
  '$name takes a turn and compacts',
  async ({ id, name }) => {
    const chat = new Conversation(dsh, id)
    // This log has selected a model that no provider has.
    if (name === 'newer-event-on-old-dsh-v0')
      await chat.call('selectModel', { provider: 'deepseek-official', model: dsh.line.model })
    expect((await chat.say(`go on ${'words '.repeat(300)}`)).text).toContain('go on')
    await chat.compact()
    await expectSound(chat)
  },
)
