import { Readable, Writable } from 'node:stream'
import { run } from '../../src/cli/run.ts'

export interface RunOptions {
  env?: Record<string, string>
  /** Makes all three streams a terminal of this width. */
  columns?: number
  /** What is typed. */
  input?: string | Buffer
  /** Both outputs are pipes whose reader has gone. */
  isUnread?: boolean
}

/** Runs `dsh-recall` in this process. Unless told otherwise, its home is a folder that does not exist. */
export async function dshRecall(args: string[], { env, columns, input = '', isUnread }: RunOptions = {}) {
  const terminal = columns === undefined ? {} : { isTTY: true, columns }
  const text = { stdout: '', stderr: '' }
  const capture = (name: keyof typeof text) => {
    const write = (chunk, _encoding, done) => {
      text[name] += chunk
      done(isUnread ? Object.assign(new Error('broken pipe'), { code: 'EPIPE' }) : undefined)
    }
    return Object.assign(new Writable({ write }), terminal)
  }
  const status = await run(args, {
    stdin: Object.assign(Readable.from([Buffer.from(input)], { objectMode: false }), terminal),
    stdout: capture('stdout'),
    stderr: capture('stderr'),
    env: { DSH_HOME: `${import.meta.dirname}/no-home`, TMPDIR: `${import.meta.dirname}/no-temp`, ...env },
  })
  return { status, ...text }
}

export function jsonLines(text: string) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}

/** Runs each command that an output advises at the end of a line, as a user would paste it. */
export async function follow(output: string) {
  const results = []
  for (const [, line] of output.matchAll(/: dsh-recall (.+)$/gm)) {
    const words = line.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'|'$/g, ''))
    results.push(
      await dshRecall(['recall', 'drop'].includes(words[0]) ? [...words, '--write', '--dsh-stopped'] : words),
    )
  }
  return results
}
