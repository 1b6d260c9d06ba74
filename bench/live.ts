import { Dsh } from '../test/support/dsh/dsh.ts'
import { prepare } from '../test/support/dsh/install.ts'
import { copyLog } from './logs.ts'
import { median } from './measure.ts'
import { table, whole } from './report.ts'
import type { Workbench } from './workbench.ts'

const ROUNDS = 11

/** `POST /recall` in a real DSH 0.2, from sending the request to reading the reply, so with the flush to disk. */
export async function live(bench: Workbench): Promise<void> {
  const logs = await bench.logs([
    { id: 'live', version: 4, shape: 'ordinary', count: 1000, streamed: true },
    { id: 'v4', version: 4, shape: 'ordinary', count: 100_000, streamed: true },
  ])
  const beforeBoot = ({ home, project }: Dsh) =>
    Promise.all(logs.map((log) => copyLog(log, home, log.id, project)))
  const dsh = new Dsh({ template: (await prepare()).template, beforeBoot })
  const timed = async (path: string, sessionId: string, body = {}) => {
    const start = performance.now()
    const reply = await dsh.post(path, { sessionId, ...body })
    if (!reply.ok) throw new Error(reply.error.message)
    return { ms: performance.now() - start, value: reply.value }
  }
  try {
    await dsh.start()
    const sessions = []
    for (const log of logs) sessions.push({ log, first: await timed('/recall/prompts', log.id), samples: [] })
    for (let round = 0; round < ROUNDS; round++) {
      for (const { log, first, samples } of sessions) {
        for (const turns of [1, 20]) {
          samples.push((await timed('/recall', log.id, { messageId: first.value[turns].id })).ms)
          samples.push((await timed('/recall', log.id, { undo: true })).ms)
        }
      }
    }
    const work = ['Recall 2 turns', 'Bring them back', 'Recall 21 turns', 'Bring them back']
    const row = table('A live session', 'Events', 'First request, with opening it', ...work)
    for (const { log, first, samples } of sessions) {
      const medians = work.map((_, kind) =>
        median(samples.filter((_, index) => index % work.length === kind)),
      )
      row(whole(log.count), `${whole(first.ms)} ms`, ...medians.map((ms) => `${ms.toFixed(1)} ms`))
    }
  } finally {
    await dsh.dispose()
  }
}
