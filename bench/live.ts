import { Dsh } from '../test/support/dsh/dsh.ts'
import { writeLog } from './logs.ts'
import { median } from './measure.ts'
import { table, times, whole } from './report.ts'
import type { Workbench } from './workbench.ts'

const SIZES = [1000, 100_000]
const RECALLS = 21

/** `POST /recall` in a real DSH, from sending the request to reading the reply, so with the flush to disk. */
export async function live(bench: Workbench): Promise<void> {
  const beforeBoot = async ({ home, project }: Dsh) => {
    for (const events of SIZES) writeLog(home, { id: `live-${events}`, version: 0, events, cwd: project })
  }
  const dsh = new Dsh({ template: bench.prepared.template, beforeBoot })
  const timed = async (path: string, events: number, body = {}) => {
    const start = performance.now()
    const reply = await dsh.post(path, { sessionId: `live-${events}`, ...body })
    if (!reply.ok) throw new Error(reply.error.message)
    return { ms: performance.now() - start, value: reply.value }
  }
  try {
    await dsh.start()
    const sessions = []
    for (const events of SIZES)
      sessions.push({ events, first: await timed('/recall/prompts', events), recalls: [] })
    for (let turn = 0; turn < RECALLS; turn++) {
      for (const { events, first, recalls } of sessions) {
        recalls.push((await timed('/recall', events, { messageId: first.value[turn].id })).ms)
      }
    }
    const row = table(
      'A live recall',
      'Events in the session',
      'First request, with opening it',
      'A recall',
      'Growth in time',
    )
    for (const { events, first, recalls } of sessions) {
      const growth = median(recalls) / median(sessions[0].recalls)
      row(whole(events), `${whole(first.ms)} ms`, `${median(recalls).toFixed(1)} ms`, times(growth))
    }
  } finally {
    await dsh.dispose()
  }
}
