import type { Command } from 'commander'
import type { ChangeEntry, ChangeKind, HistoryEntry } from '../../offline/history.ts'
import { listPieces } from '../../offline/json-pieces.ts'
import { count, timeOf } from '../../offline/words.ts'
import type { Style } from '../output.ts'
import type { CommonOptions, Shell } from '../shell.ts'
import type { Column } from '../table.ts'

const WORDS: Record<ChangeKind, { readonly did: string; readonly style: Style }> = {
  recall: { did: 'recalled', style: 'red' },
  undo: { did: 'undone', style: 'green' },
  compaction: { did: 'compacted', style: 'blue' },
  cut: { did: 'cut', style: 'magenta' },
  edit: { did: 'edited', style: 'magenta' },
}

const MOST_SEQS = 4

const COLUMNS: readonly Column<HistoryEntry>[] = [
  { title: 'SEQ', text: ({ seq }) => String(seq), isNumber: true, style: () => 'cyan' },
  { title: 'TIME', text: ({ time }) => timeOf(time, 'local'), style: () => 'dim', leaves: 1 },
  {
    title: 'KIND',
    text: ({ kind }) => kind,
    style: ({ kind }) => (kind === 'prompt' ? undefined : WORDS[kind].style),
    leaves: 2,
  },
  {
    title: 'WHAT',
    text: (entry) => (entry.kind === 'prompt' ? entry.text : describeChange(entry)),
    style: ({ visible }) => (visible ? undefined : ['dim', 'strikethrough']),
    least: 30,
  },
  {
    title: 'NOW',
    text: ({ removedBy }) => (removedBy ? `${WORDS[removedBy.kind].did} at ${removedBy.seq}` : ''),
    style: ({ removedBy }) => (removedBy ? WORDS[removedBy.kind].style : undefined),
  },
]

export function addHistory(program: Command, shell: Shell): void {
  shell
    .command(program, 'history <log>', 'list each prompt and recall, and who removed what', [
      'history 3b66',
      "history export.zip --json | jq '.[] | select(.visible | not)'",
    ])
    .option('--json', 'print an array of JSON')
    .action(async (name: string, options: CommonOptions) => {
      const { historyOf } = await import('../../offline/history.ts')
      const history = await historyOf(name, options)
      await shell.report(history)
      if (!options.json) return shell.out.printTable(COLUMNS, history.entries)
      await shell.out.stream(listPieces(history.entries))
      await shell.out.print('')
    })
}

function describeChange({ kind, writer, removed, restored, text }: ChangeEntry): string {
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
