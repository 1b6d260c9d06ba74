import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { setTimeout } from 'node:timers/promises'
import { SECRET_LENGTH } from '../repair/erase-secret.ts'
import { type Shell, UsageError } from './shell.ts'

/** The lines of a paste come at once. Any that we did not wait for would go to the shell, and into its history. */
const REST_OF_PASTE_MS = 100

/** All of standard input or, at a terminal, what is typed or pasted there, unseen. */
export async function readSecret({ host: { stdin }, err }: Shell): Promise<string> {
  if (!stdin.isTTY) {
    let text = ''
    for await (const piece of stdin.setEncoding('utf8'))
      if ((text += piece).length > 2 * SECRET_LENGTH.most) break
    return text
  }
  // With nowhere to write to, it echoes nothing.
  const prompt = createInterface({ input: stdin, terminal: true, historySize: 0 })
  const lines: string[] = []
  const entered = Promise.race([once(prompt, 'line'), once(prompt, 'close')])
  prompt.on('line', (line) => lines.push(line))
  await err.write('Secret to erase (it is not shown): ')
  await entered
  await setTimeout(REST_OF_PASTE_MS)
  const text = [...lines, prompt.line].join('\n')
  prompt.close()
  await err.write('\n')
  if (lines.length === 0) throw new UsageError('no secret was entered')
  return text
}
