/** Puts made-up sessions into the home of a DSH, which may be running. */
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { encodeLog } from '../../src/log/index.ts'
import { story } from '../../src/testing/index.ts'
import { Conversation } from './dsh/conversation.ts'
import type { Dsh } from './dsh/dsh.ts'
import { place } from './dsh/judge.ts'

/** It gets an id of its own, and works in DSH's project. */
export function storeSession(dsh: Dsh, { header, events }) {
  const id = `session-${randomUUID()}`
  place(encodeLog({ ...header, id, cwd: dsh.project }, events, 'zstd'), join(dsh.home, 'sessions'))
  return new Conversation(dsh, id)
}

/**
 * A session with the prompts `title` and "banana", in which a tool call has no result. With `isLost` the result's row
 * is gone altogether, which no repair makes good.
 */
export function storeRefused(dsh: Dsh, { version = 4, title = 'apple', isLost = false, moreTurns = 0 } = {}) {
  const log = story(version)
    .turn(title, { tools: [{}] })
    .turn('banana')
  for (let turn = 0; turn < moreTurns; turn++) log.turn(`prompt ${turn}`)
  const { seq, time } = log.events.find(({ type }) => type === 'tool/result')
  const inItsPlace = isLost ? [] : [{ type: 'plan/mode', seq, time, data: { active: false } }]
  return storeSession(dsh, { header: log.header, events: log.events.toSpliced(seq, 1, ...inItsPlace) })
}
