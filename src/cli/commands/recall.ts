import { type Command, Option } from 'commander'
import { type RecallFlags, addRecallFlags, runRecall } from '../run-recall.ts'
import { type Shell, UsageError, parseSeq } from '../shell.ts'

interface Options extends RecallFlags {
  readonly message?: string
  readonly seq?: number
  readonly last?: true
}

export function addRecall(program: Command, shell: Shell): void {
  const command = shell
    .command(program, 'recall <log>', 'take back a message and all that followed', [
      'recall 3b66 --last',
      'recall 3b66 --seq 41 --write',
    ])
    .addOption(new Option('--message <id>', 'the message with this id').conflicts(['seq', 'last']))
    .addOption(new Option('--seq <seq>', 'the message at this seq').argParser(parseSeq).conflicts('last'))
    .option('--last', 'the newest message of yours that is not recalled')
  addRecallFlags(command).action((name: string, options: Options) => {
    const { message, seq, last } = options
    if (last) return runRecall(shell, name, { last }, options)
    if (message !== undefined) return runRecall(shell, name, { messageId: message }, options)
    if (seq !== undefined) return runRecall(shell, name, { boundary: seq }, options)
    throw new UsageError('name the message with --message, --seq or --last; "dsh-recall history" lists them')
  })
}
