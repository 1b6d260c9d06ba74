import type { Command } from 'commander'
import { type RecallFlags, addRecallFlags, runRecall } from '../run-recall.ts'
import { type Shell, parseSeq } from '../shell.ts'

interface Options extends RecallFlags {
  readonly seq?: number
}

export function addUndo(program: Command, shell: Shell): void {
  const command = shell
    .command(program, 'undo <log>', 'bring back what a recall removed', [
      'undo 3b66',
      'undo 3b66 --seq 91 --write',
    ])
    .option('--seq <seq>', 'the recall or undo at this seq (default: the newest recall)', parseSeq)
  addRecallFlags(command).action((name: string, options: Options) =>
    runRecall(shell, name, { undo: true, boundary: options.seq }, options),
  )
}
