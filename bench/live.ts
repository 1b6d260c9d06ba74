import { Dsh } from '../test/support/dsh/dsh.ts'
import { prepare } from '../test/support/dsh/install.ts'
import { copyLog } from './logs.ts'
import { median } from './measure.ts'
import { heading, table, whole } from './report.ts'
import type { Workbench } from './workbench.ts'

const ROUNDS = 11
/** The last one reaches past a compaction. */
const TURNS = [2, 20, 150]

/** `POST /recall` in a real DSH 0.2, from sending the request to reading the reply, so with the flush to disk. */
export async function live(bench: Workbench): Promise<void> {
  const logs = await bench.logs(
    [1000, 10_000, 100_000].map((count) => ({ version: 4, shape: 'ordinary', count })),
  )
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
    for (const log of logs) {
      const first = await timed('/recall/prompts', log.id)
      const depths = TURNS.filter((turns) => turns <= first.value.length)
      sessions.push({ log, first, work: depths.map((turns) => ({ turns, recalls: [], undos: [] })) })
    }
    for (let round = 0; round < ROUNDS; round++) {
      for (const { log, first, work } of sessions) {
        for (const { turns, recalls, undos } of work) {
          recalls.push((await timed('/recall', log.id, { messageId: first.value[turns - 1].id })).ms)
          undos.push((await timed('/recall/undo', log.id)).ms)
        }
      }
    }
    heading('A live session')
    const row = table(
      'Events',
      'First request, with opening it',
      ...TURNS.map((turns) => `Recall ${turns} turns / undo`),
    )
    for (const { log, first, work } of sessions) {
      const cells = work.map(
        ({ recalls, undos }) => `${median(recalls).toFixed(1)} / ${median(undos).toFixed(1)} ms`,
      )
      row(whole(log.count), `${whole(first.ms)} ms`, ...TURNS.map((_, index) => cells[index] ?? 'Too short'))
    }
  } finally {
    await dsh.dispose()
  }
}
