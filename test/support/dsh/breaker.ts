/** Breaks seams of a real DSH for our plugin alone, as a later DSH would: its own code goes on working. */
import { addTestPlugin } from './add-plugin.ts'
import type { Dsh } from './dsh.ts'

export interface Break {
  /** Members such as `jobs.list`, or events such as `agent/status`. */
  readonly paths: readonly string[]
  /** A `reshaped` method does its work and gives something else, and an `ignored` one does nothing. */
  readonly how: 'watch' | 'absent' | 'throwing' | 'reshaped' | 'ignored'
  /** What a throwing one says. */
  readonly message?: string
  /** How many uses go well first. */
  readonly spared?: number
}

export const addBreaker = (dsh: Dsh) => addTestPlugin(dsh, 'breaker')

async function order(dsh: Dsh, body: object) {
  const { status, value } = await dsh.post('/breaker', body)
  if (status !== 200) throw new Error(`The breaker answered ${status}:\n${dsh.output}`)
  return value
}

/** Runs `task` with the break in force. Gives its result, and which of the paths our plugin used meanwhile. */
export async function whileBroken<Result>(dsh: Dsh, broken: Break, task: () => Promise<Result>) {
  await order(dsh, { order: 'break', ...broken })
  const outcome = task()
  await Promise.allSettled([outcome])
  const used: string[] = await order(dsh, { order: 'mend' })
  return { result: await outcome, used }
}

export const reloadPlugin = (dsh: Dsh) => order(dsh, { order: 'reload' })

/** Takes from the session's agent the `model` that a later DSH gives it. */
export const forgetModel = (chat) => order(chat.dsh, { order: 'forgetModel', sessionId: chat.id })

/** Leaves a message for the session's next step, as a job or a schedule does. */
export function queueNotice(chat, text: string, kind = 'plugin:breaker') {
  const message = {
    id: crypto.randomUUID(),
    role: 'user',
    content: [{ type: 'text', text }],
    source: { kind },
  }
  return order(chat.dsh, { order: 'queue', sessionId: chat.id, message })
}
