/** How `verify` and `repair` word a problem, and the commands that they advise. */
import { formatOf } from '../log/formats.ts'
import { isInside } from '../log/paths.ts'
import { describeProblem } from '../log/problem.ts'
import { Rule } from '../log/rules/ids.ts'
import { rootOf } from '../log/store/home.ts'
import type { Opening, VerifiedProblem } from '../offline/verify/verdict.ts'
import { count } from '../offline/words.ts'
import type { CommonOptions, Shell } from './shell.ts'
import { oneLine } from './text.ts'

/** A command line that can be pasted, with the home that this run was given. */
export function commandLine({ host }: Shell, { home, root }: CommonOptions, ...words: string[]): string {
  const isUsual = rootOf(home) === rootOf(host.env.DSH_HOME ?? '')
  const place = [...(isUsual ? [] : ['--home', home ?? '']), ...(root === undefined ? [] : ['--root', root])]
  return oneLine(['dsh-recall', ...words, ...place].map(quoted).join(' '))
}

/** What a repair needs in order to write logs of these formats, once DSH is stopped. */
export function writeFlagsFor(formats: readonly number[]): string[] {
  return formats.every((version) => formatOf({ version }).hasLock)
    ? ['--write']
    : ['--write', '--dsh-stopped']
}

function quoted(word: string): string {
  if (/^[\w@%+=:,./-][\w@%+=:,./~-]*$/.test(word)) return word
  if (process.platform !== 'win32') return `'${word.replaceAll("'", "'\\''")}'`
  // Double quotes serve both cmd and PowerShell. A backslash at the end of a folder would escape the closing one.
  return `"${word.replace(/\\$/, '/')}"`
}

/** One line for each group, at its first member. `--json` has them all. */
export function firstOfEach<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  describe: (item: Item) => string,
): string[] {
  return [...Map.groupBy(items, keyOf).values()].map(([first, ...others]) => {
    const more = others.length > 0 ? ` (and ${others.length} more like it)` : ''
    return oneLine(describe(first as Item)) + more
  })
}

export function problemLines(problems: readonly VerifiedProblem[]): string[] {
  return firstOfEach(
    problems,
    ({ rule, message }) => (rule === Rule.current ? message : rule),
    (problem) =>
      describeProblem(
        problem.stage ? { ...problem, message: `DSH 0.2 refuses the upgrade: ${problem.message}` } : problem,
      ),
  )
}

/** For the harms that no repair fixes. A drop keeps the later turns, so it comes before a recall. The earliest recall ends them all. */
export function cureAdvice(
  file: string,
  problems: readonly VerifiedProblem[],
  command: (...words: string[]) => string,
): string[] {
  const left = problems.filter(({ repairable }) => !repairable)
  if (left.some(({ cause }) => cause === 'lost-folder'))
    return [
      `if it has moved, stop DSH and say where it is now: ${command('relocate', file, '--to', 'FOLDER', '--write', '--dsh-stopped')}`,
    ]
  const drops = left.flatMap(({ drop = [] }) => drop)
  if (drops.length > 0) {
    return drops.map(({ kind, seq, attachment }, index) => {
      const flags = [
        '--seq',
        String(seq),
        ...(attachment === undefined ? [] : ['--attachment', String(attachment)]),
      ]
      return `${index > 0 ? 'and ' : ''}to drop the ${kind} at seq ${seq}: ${command('drop', file, ...flags)}`
    })
  }
  const seqs = left.flatMap(({ recall }) => recall ?? [])
  if (seqs.length === 0) return []
  return [
    `to take back the turns from there on: ${command('recall', file, '--seq', String(Math.min(...seqs)))}`,
  ]
}

/** For sessions from Windows: a command for each outermost folder. Only the user knows where that lies now. */
export function relocateAdvice(logs: readonly Opening[], command: (...words: string[]) => string): string[] {
  const folders = logs.flatMap(({ windowsFolder }) => windowsFolder ?? [])
  if (folders.length === 0) return []
  const outermost: string[] = []
  for (const folder of folders.toSorted((a, b) => a.length - b.length))
    if (!outermost.some((outer) => isInside(outer, folder))) outermost.push(folder)
  return [
    `DSH on this system does not list ${count(folders.length, 'session')} from Windows. Stop DSH, and say where each folder is now:`,
    ...outermost.map(
      (folder) => `  ${command('relocate', '--from', folder, '--to', 'FOLDER', '--write', '--dsh-stopped')}`,
    ),
  ]
}

/** Only the user can tell whether a type that we do not know is a later DSH's or a plugin's. */
export function unknownTypeAdvice(
  file: string,
  types: readonly string[],
  command: (...words: string[]) => string,
): string[] {
  return [
    'a later DSH may have written this log, and then it needs no repair: try to open it in your DSH',
    `if that refuses it too, a plugin wrote those events: ${command('repair', file, ...foreignTypeFlags(types), '--write')}`,
  ]
}

export function foreignTypeFlags(types: readonly string[] = []): string[] {
  return types.flatMap((type) => ['--foreign-type', type])
}
