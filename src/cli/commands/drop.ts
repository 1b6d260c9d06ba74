import { type Command, InvalidArgumentError, Option } from 'commander'
import type { DropTarget } from '../../recall/plan/request.ts'
import { type RecallFlags, addRecallFlags, runRecall } from '../run-recall.ts'
import { type Shell, UsageError, parseSeq } from '../shell.ts'

interface Options extends RecallFlags {
  readonly message?: string
  readonly seq?: number
  readonly attachment?: number
}

export function addDrop(program: Command, shell: Shell): void {
  const command = shell.command(
    program,
    'drop <log>',
    "take one turn, output or attachment out of the model's history",
    ['drop 3b66 --seq 41', 'drop 3b66 --seq 41 --attachment 0 --write'],
  )
  addTargetFlags(command).action((name: string, options: Options) =>
    runRecall(shell, name, { drop: [targetOf(options)] }, options),
  )
}

export function addPutBack(program: Command, shell: Shell): void {
  const command = shell.command(program, 'put-back <log>', 'take a drop back', [
    'put-back 3b66 --seq 41 --write',
  ])
  addTargetFlags(command).action((name: string, options: Options) =>
    runRecall(shell, name, { putBack: [targetOf(options)] }, options),
  )
}

function addTargetFlags(command: Command): Command {
  return addRecallFlags(
    command
      .option(
        '--seq <seq>',
        "the turn of the prompt at this seq, or the output of the tool's result there",
        parseSeq,
      )
      .addOption(new Option('--message <id>', 'the same, by the id of the message').conflicts('seq'))
      .option('--attachment <n>', "only the message's nth image or file, counted from 0", parseIndex),
  )
}

function parseIndex(text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw new InvalidArgumentError('Attachments are counted from 0.')
  return Number(text)
}

function targetOf({ message, seq, attachment }: Options): DropTarget {
  if (message !== undefined) return { messageId: message, attachment }
  if (seq !== undefined) return { seq, attachment }
  throw new UsageError(
    'name the message with --seq or --message; "dsh-recall replay --brief" lists them with their sizes',
  )
}
