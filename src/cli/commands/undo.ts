import { type Command, Option } from 'commander'
import { type RecallFlags, addRecallFlags, runRecall } from '../run-recall.ts'
import { type Shell, parseSeq } from '../shell.ts'

interface Options extends RecallFlags {
  readonly seq?: number
  readonly message?: string
}

export function addUndo(program: Command, shell: Shell): void {
  const command = shell
    .command(program, 'undo <log>', 'bring back what a recall removed', [
      'undo 3b66',
      'undo 3b66 --seq 91 --write',
      'undo 3b66 --message 9b2e4c1a-… --write',
    ])
    .option('--seq <seq>', 'the attempt, recall or undo at this seq (default: the newest recall)', parseSeq)
    .addOption(new Option('--message <id>', 'the attempt that begins with this message').conflicts('seq'))
  addRecallFlags(command).action((name: string, options: Options) => {
    const { message: messageId, seq: boundary } = options
    return runRecall(
      shell,
      name,
      messageId === undefined ? { undo: true, boundary } : { switch: true, messageId },
      options,
    )
  })
}
