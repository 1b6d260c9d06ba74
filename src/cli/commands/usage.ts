import { type Command, Option } from 'commander'
import { describeProblem } from '../../log/problem.ts'
import type { UsageGrouping } from '../../offline/usage/tally-file.ts'
import type { Spending, UsageRow } from '../../offline/usage/usage.ts'
import { type Usage, tokensIn } from '../../conversation/turns.ts'
import { grouped } from '../../offline/words.ts'
import { Progress } from '../progress.ts'
import { type SelectionFlags, addSelectionFlags, namerFor, printLimited, select } from '../selection.ts'
import type { Shell } from '../shell.ts'
import type { Column } from '../table.ts'

interface Options extends SelectionFlags {
  readonly by: UsageGrouping
}

type Row = UsageRow & { readonly isTotal?: true }

export function addUsage(program: Command, shell: Shell): void {
  addSelectionFlags(
    shell.command(program, 'usage [logs...]', 'add up the tokens that sessions have used', [
      'usage',
      'usage --by day --since 7d',
      'usage 3b66 --by model --json',
    ]),
  )
    .addOption(
      new Option('--by <what>', 'what a row stands for')
        .choices(['session', 'model', 'day'])
        .default('session'),
    )
    .option('--json', 'print a line of JSON for each row')
    .action((names: string[], options: Options) => usage(names, options, shell))
}

async function usage(names: string[], options: Options, shell: Shell): Promise<void> {
  const { usageOfSelected } = await import('../../offline/usage/usage.ts')
  const { out, err } = shell
  const selection = await select(shell, names, options, 'is not counted')
  const progress = new Progress(err)
  const { rows, total, unread } = await usageOfSelected(selection, {
    ...options,
    onProgress: progress.update,
  }).finally(() => progress.end())
  for (const { file, problem } of unread)
    await shell.warn(`${file} is not counted in full: ${describeProblem(problem)}`)
  if (rows.length === 0) return err.print('No model call was found.')
  if (options.json) return printLimited(shell, rows, options, (shown) => out.printJsonLines(shown))

  const columns = columnsFor(options.by, namerFor(shell, selection))
  const sum: Row[] = rows.length > 1 ? [{ key: null, isTotal: true, ...total }] : []
  await printLimited(shell, rows, options, (shown) => out.printTable(columns, [...shown, ...sum]))
  await out.print(sharesOf(total))
}

function columnsFor(by: UsageGrouping, nameOf: (id: string) => string): Column<Row>[] {
  const style = ({ isTotal }: Row): 'bold' | undefined => (isTotal ? 'bold' : undefined)
  const number = (title: string, amount: (row: Row) => number): Column<Row> => ({
    title,
    text: (row) => grouped(amount(row)),
    isNumber: true,
    style,
  })
  return [
    {
      title: by.toUpperCase(),
      text: ({ key, isTotal }) =>
        isTotal ? 'total' : key === null ? 'unknown' : by === 'session' ? nameOf(key) : key,
      style: (row) => style(row) ?? (by === 'session' ? 'cyan' : undefined),
      least: 16,
    },
    { title: 'TITLE', text: ({ title }) => (title === null ? '-' : (title ?? '')), least: 14, leaves: 3 },
    { ...number('CALLS', ({ calls }) => calls), leaves: 1 },
    number('FRESH IN', ({ usage }) => usage.inputTokens + usage.cacheWriteTokens),
    number('CACHED IN', ({ usage }) => usage.cacheReadTokens),
    number('OUT', ({ usage }) => usage.outputTokens),
    {
      title: 'SET ASIDE',
      text: ({ setAside }) => (tokensIn(setAside) > 0 ? grouped(tokensIn(setAside)) : ''),
      isNumber: true,
      style,
      leaves: 2,
    },
  ]
}

/** A line for each part of the total that is not empty. */
function sharesOf({ usage, subagents, compactions, setAside }: Spending): string[] {
  const all = tokensIn(usage)
  const describe = (part: Usage, what: string): string[] => {
    const percent = Math.round((100 * tokensIn(part)) / all) || 'under 1'
    return tokensIn(part) > 0 ? [`${grouped(tokensIn(part))} (${percent}%) went on ${what}.`] : []
  }
  return [
    '',
    `${grouped(all)} tokens in all.`,
    ...describe(subagents, 'subagents'),
    ...describe(compactions, 'compactions'),
    ...describe(setAside, 'attempts that were set aside'),
  ]
}
