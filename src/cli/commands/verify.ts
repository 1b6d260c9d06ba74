import type { Command } from 'commander'
import { describeProblem } from '../../log/problem.ts'
import type { Verdict } from '../../offline/verify.ts'
import { count } from '../../offline/words.ts'
import type { Output } from '../output.ts'
import { type CommonOptions, EXIT, type Shell } from '../shell.ts'
import { oneLine } from '../text.ts'

interface Options extends CommonOptions {
  readonly strict?: true
}

export function addVerify(program: Command, shell: Shell): void {
  shell
    .command(program, 'verify [logs...]', 'say whether DSH would open each log; with none, every session', [
      'verify',
      'verify session.jsonl.zstd export.zip',
      "verify --json | jq 'select(.ok | not)'",
    ])
    .option('--strict', 'fail on warnings too')
    .option('--json', 'print a line of JSON for each log')
    .action(async (names: string[], options: Options) => {
      const { verifyLogs } = await import('../../offline/verify-all.ts')
      for await (const verdict of verifyLogs(names, options)) {
        if (!verdict.ok || (options.strict && verdict.problems.length > 0)) shell.status = EXIT.refused
        await (options.json ? shell.out.printJson(verdict) : shell.out.print(...describe(verdict, shell.out)))
      }
    })
}

function describe({ file, format, ok, events, problems, checked }: Verdict, out: Output): string[] {
  const word = ok
    ? problems.length > 0
      ? out.paint('yellow', 'opens')
      : out.paint('green', 'ok')
    : out.paint('red', 'refused')
  const facts = ok ? ` ${out.paint('dim', `(v${format}, ${count(events, 'event')})`)}` : ''
  return [
    `${word} ${oneLine(file)}${facts}`,
    ...problems.map((problem) => `  ${problem.severity}: ${oneLine(describeProblem(problem))}`),
    ...(checked ? [`  checked: ${checked}`] : []),
  ]
}
