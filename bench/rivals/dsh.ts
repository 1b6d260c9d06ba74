/** What DSH 0.2 does to resume a session. It prints the ids of the messages, and its time without start-up. */
import { judgeStored } from '../../test/support/dsh/judge.ts'

const [root, id] = process.argv.slice(2)
const start = performance.now()
const resumed = await judgeStored(root, id)
if (!resumed.ok) throw new Error(resumed.error)
const result = { ms: performance.now() - start, ids: resumed.messages.map((message) => message.id) }
process.stdout.write(JSON.stringify(result), () => process.exit())
