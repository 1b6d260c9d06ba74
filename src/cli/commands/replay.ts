import type { Command } from 'commander'
import { jsonPieces } from '../../offline/json-pieces.ts'
import { type CommonOptions, type Shell, UsageError, parseSeq } from '../shell.ts'

interface Options extends CommonOptions {
  readonly at?: number
  readonly brief?: true
}

export function addReplay(program: Command, shell: Shell): void {
  shell
    .command(program, 'replay <log>', 'show what the model sees', [
      'replay 3b66 --brief',
      'replay session.jsonl.zstd --at 120',
      "replay export.zip --json | jq '.messages[-1]'",
    ])
    .option('--at <seq>', 'go back to just after this event', parseSeq)
    .option('--brief', 'print a line for each message')
    .option('--json', 'print the messages as DSH derives them')
    .action(async (name: string, options: Options) => {
      const { replayLog } = await import('../../offline/replay.ts')
      const replay = await replayLog(name, options)
      const { format, events, nodes, messages, recalls } = replay
      await shell.report(replay)
      if (options.at !== undefined && options.at >= events)
        throw new UsageError(`there is no seq ${options.at}: the log has ${events} events, counted from 0`)
      if (options.json) {
        return shell.out.stream(
          jsonPieces({ format, events, nodes: nodes.map(({ seq }) => seq), messages, recalls }),
        )
      }
      const { printReplay } = await import('../transcript.ts')
      await printReplay(shell.out, replay, options)
    })
}
