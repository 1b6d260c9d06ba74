import type { Command } from 'commander'
import { type ChangeKind, describeParts } from '../../conversation/conversation.ts'
import { type TurnReport, describeEnding } from '../../conversation/turns.ts'
import type { ChangeEntry, HistoryEntry } from '../../conversation/history-entries.ts'
import { listPieces } from '../../offline/read/json-pieces.ts'
import { count, grouped, timeOf } from '../../offline/words.ts'
import { type TreeRow, asTree } from '../../conversation/history-tree.ts'
import type { Style } from '../style.ts'
import type { CommonOptions, Shell } from '../shell.ts'
import type { Column } from '../table.ts'

const WORDS: Record<ChangeKind, { readonly did: string; readonly style: Style }> = {
  recall: { did: 'recalled', style: 'red' },
  undo: { did: 'undone', style: 'green' },
  compaction: { did: 'compacted', style: 'blue' },
  cut: { did: 'cut', style: 'magenta' },
  edit: { did: 'edited', style: 'magenta' },
  'put-back': { did: 'put back', style: 'green' },
  drop: { did: 'dropped', style: 'magenta' },
}

const MOST_SEQS = 4

const COLUMNS: readonly Column<TreeRow>[] = [
  { title: 'SEQ', text: ({ seq }) => String(seq), isNumber: true, style: () => 'cyan' },
  { title: 'TIME', text: ({ time }) => timeOf(time, 'local'), style: () => 'dim', leaves: 1 },
  {
    title: 'KIND',
    text: (entry) => (entry.kind === 'prompt' && entry.source !== 'user' ? entry.source : entry.kind),
    style: ({ kind }) => (kind === 'prompt' || kind === 'turn' ? undefined : WORDS[kind].style),
    leaves: 2,
  },
  {
    title: 'WHAT',
    text: (entry) => entry.lines + describe(entry),
    style: ({ visible }) => (visible ? undefined : 'dim'),
    least: 30,
  },
  {
    title: 'TOKENS IN/OUT',
    text: (entry) => ('turn' in entry && entry.turn ? tokensOf(entry.turn) : ''),
    isNumber: true,
    leaves: 3,
  },
  {
    title: 'NOW',
    text: ({ removedBy }) => (removedBy ? `${WORDS[removedBy.kind].did} at ${removedBy.seq}` : ''),
    style: ({ removedBy }) => (removedBy ? WORDS[removedBy.kind].style : undefined),
    leaves: 5,
  },
  {
    title: 'TROUBLE',
    text: (entry) => ('turn' in entry && entry.turn ? troubleOf(entry.turn) : ''),
    style: () => 'red',
    least: 14,
    leaves: 4,
  },
]

const ID: Column<TreeRow> = {
  title: 'MESSAGE ID',
  text: (entry) => (entry.kind === 'prompt' ? entry.id : ''),
}

export function addHistory(program: Command, shell: Shell): void {
  shell
    .command(program, 'history <log>', 'show each prompt and attempt, its cost, and who removed what', [
      'history 3b66',
      'history export.zip --json',
    ])
    .option('--ids', "print each prompt's id, as the HTTP API takes it")
    .option('--json', 'print an array of JSON')
    .action(async (name: string, options: CommonOptions & { readonly ids?: true }) => {
      const { historyOf } = await import('../../offline/read/history.ts')
      const history = await historyOf(name, options)
      await shell.report(history)
      if (!options.json)
        return shell.out.printTable(
          options.ids ? COLUMNS.toSpliced(1, 0, ID) : COLUMNS,
          asTree(history.entries),
        )
      await shell.out.streamExact(listPieces(shell.masker.value(history.entries)))
      await shell.out.print('')
    })
}

function describe(entry: HistoryEntry): string {
  if (entry.kind === 'turn') return '(a turn that no prompt began)'
  if (entry.kind !== 'prompt') return describeChange(entry)
  return entry.attempts > 1 ? `[${entry.attempt}/${entry.attempts}] ${entry.text}` : entry.text
}

/** What a fork inherited was paid for by its parent, and stands in brackets. */
function tokensOf({ usage, inherited }: TurnReport): string {
  const input = usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens
  if (input + usage.outputTokens === 0) return ''
  const tokens = `${grouped(input)}/${grouped(usage.outputTokens)}`
  return inherited ? `(${tokens})` : tokens
}

function troubleOf({ reason, error, retries, toolErrors }: TurnReport): string {
  return [
    reason === null ? 'not ended' : reason !== 'completed' && describeEnding({ reason, error }),
    retries > 0 && `${count(retries, 'call')} retried`,
    toolErrors > 0 && count(toolErrors, 'tool error'),
  ]
    .filter(Boolean)
    .join(', ')
}

function describeChange({ kind, writer, removed, restored, text, parts }: ChangeEntry): string {
  if (parts) return describeParts(parts)
  if (kind === 'edit') return `${writer} wrote: ${text}`
  const effects = [
    ...(restored.length > 0 ? [`restored ${prompts(restored)}`] : []),
    ...(removed.length > 0
      ? [`${kind === 'compaction' ? 'summarised' : 'removed'} ${prompts(removed)}`]
      : []),
  ]
  return `${writer} ${effects.join(', ') || 'changed no prompt'}`
}

function prompts(seqs: readonly number[]): string {
  const which = seqs.length > MOST_SEQS ? `${seqs[0]} to ${seqs.at(-1)}` : seqs.join(', ')
  return `${count(seqs.length, 'prompt')} (${which})`
}
