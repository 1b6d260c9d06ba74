/** What every command is given, and the options that they share. */
import type { Readable } from 'node:stream'
import { type Command, InvalidArgumentError } from 'commander'
import { describeProblem } from '../log/problem.ts'
import type { HomeOptions } from '../offline/home/locate.ts'
import { type Reading, isIncomplete, staleness } from '../offline/read/reading.ts'
import { Masker } from '../offline/secrets/masker.ts'
import { count } from '../offline/words.ts'
import { Output, type OutputStream } from './output.ts'
import { oneLine } from './text.ts'

export const EXIT = { fine: 0, refused: 1, usage: 2 } as const

const MOST_WARNINGS = 10

/** The part of `process` that the command uses. */
export interface Host {
  readonly stdin: Readable & { readonly isTTY?: boolean }
  readonly stdout: OutputStream
  readonly stderr: OutputStream
  readonly env: NodeJS.ProcessEnv
}

/** Options that do not fit together, or do not fit the log. Ends the command with status 2. */
export class UsageError extends Error {}

export interface CommonOptions extends HomeOptions {
  readonly json?: true
  readonly showSecrets?: true
}

export class Shell {
  readonly host: Host
  /** For results. */
  readonly out: Output
  /** For warnings and progress. */
  readonly err: Output
  readonly masker = new Masker()
  status: number = EXIT.fine

  constructor(host: Host) {
    this.host = host
    this.out = new Output(host.stdout, host.env, this.masker)
    this.err = new Output(host.stderr, host.env, this.masker)
  }

  /** Adds a command with `--home`, `--root`, `--show-secrets`, and examples under its help. */
  command(program: Command, usage: string, description: string, examples: readonly string[]): Command {
    return this.secretCommand(program, usage, description, examples)
      .option('--show-secrets', 'do not mask keys and passwords')
      .hook('preAction', (command) => {
        this.masker.showsSecrets = command.opts().showSecrets === true
      })
  }

  /** The same for a command that is about secrets, and has no way to show them. */
  secretCommand(program: Command, usage: string, description: string, examples: readonly string[]): Command {
    return program
      .command(usage)
      .description(description)
      .option('--home <folder>', "DSH's home (default: $DSH_HOME, else ~/.dsh)")
      .option('--root <folder>', 'the folder of all sessions, if it is not <home>/sessions')
      .hook('preAction', (command) => {
        if (command.opts().home === undefined) command.setOptionValue('home', this.host.env.DSH_HOME ?? '')
      })
      .addHelpText('after', `\nExamples:\n${examples.map((example) => `  dsh-recall ${example}`).join('\n')}`)
  }

  /** The last line of any command that has masked something. */
  async reportMasked(): Promise<void> {
    const { size } = this.masker.ids
    if (size === 0) return
    const advice = '--show-secrets prints them as they are, and "dsh-recall scan" helps to erase them'
    await this.err.print(this.err.paint('dim', `Masked ${count(size, 'credential')}. ${advice}.`))
  }

  warn(message: string): Promise<void> {
    return this.err.print(`${this.err.paint('yellow', 'warning:')} ${oneLine(message)}`)
  }

  /** Says why the command failed, in one line, and sets its exit status. */
  fail(message: string, status: number = EXIT.refused): Promise<void> {
    this.status = status
    return this.err.print(`${this.err.paint('red', 'error:')} ${oneLine(message)}`)
  }

  /** Says what was wrong with a log that was read. That fails the command only if something was lost. */
  async report(reading: Reading): Promise<void> {
    const { log, ok, problems } = reading
    for (const reason of log.session ? staleness(log.session) : []) await this.warn(reason)
    for (const problem of problems.slice(0, MOST_WARNINGS))
      await this.warn(`${describeProblem(problem)}${problem.lost ? ' (skipped)' : ''}`)
    if (problems.length > MOST_WARNINGS) await this.warn('there are more problems than these')
    if (isIncomplete(reading)) await this.fail('DSH refuses this log, and part of it could not be read')
    else if (!ok) await this.warn('DSH refuses this log as it is, but nothing had to be skipped')
  }
}

export function parseSeq(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('A seq is a whole number from 0.')
  return Number(text)
}
