/** `replay` for people. */
import { type Part, type Said, describePart, gistOf, saidIn } from '../offline/parts.ts'
import type { Replay } from '../offline/replay.ts'
import { count } from '../offline/words.ts'
import { derivesMessage } from '../surface-fold/surface.ts'
import { rulerFor, wrap } from './columns.ts'
import type { Output, Style } from './output.ts'
import { type Column, printTable } from './table.ts'
import { safe } from './text.ts'

type Row = Said & { readonly seq: number }

const ROLE_STYLES: Record<Said['role'], Style> = {
  user: 'green',
  assistant: 'blue',
  tool: 'yellow',
  context: 'magenta',
  system: 'magenta',
}
const PART_LABELS: Partial<Record<Part['type'], string>> = { reasoning: '(thinking) ', 'tool-call': '-> ' }
/** Every line of a message is indented, so none can pass for the start of another. */
const INDENT = '  '

const COLUMNS: readonly Column<Row>[] = [
  { title: 'SEQ', text: ({ seq }) => String(seq), isNumber: true, style: () => 'cyan' },
  { title: 'ROLE', text: ({ role }) => role, style: ({ role }) => ROLE_STYLES[role] },
  { title: 'MESSAGE', text: gistOf, least: 10 },
]

export async function printReplay(
  out: Output,
  replay: Replay,
  { at, brief }: { readonly at?: number; readonly brief?: true },
): Promise<void> {
  const rows = replay.nodes.filter(derivesMessage).map(({ seq, message }) => ({ seq, ...saidIn(message) }))
  if (brief) await printTable(out, COLUMNS, rows).then(() => out.print(''))
  else for (const row of rows) await printMessage(out, row)

  const recalls = replay.recalls.filter(({ kind }) => kind === 'recall').length
  const sees = at === undefined ? 'The model sees' : `After seq ${at} the model saw`
  const facts = `v${replay.format}, ${count(replay.events, 'event')}, ${count(recalls, 'recall')}`
  await out.print(out.paint('dim', `${sees} ${count(rows.length, 'message')} (${facts}).`))
}

async function printMessage(out: Output, { seq, role, from, isError, parts }: Row): Promise<void> {
  const details = [`seq ${seq}`, from, isError && 'failed'].filter(Boolean).join(', ')
  await out.print(`${out.paint(ROLE_STYLES[role], role)} ${out.paint('dim', `(${details})`)}`)
  for (const part of parts) {
    const lines = await fitLines(out, safe((PART_LABELS[part.type] ?? '') + describePart(part)))
    await out.write(
      out.tint(
        part.type === 'reasoning' ? 'dim' : [],
        lines.map((line) => `${line && INDENT + line}\n`).join(''),
      ),
    )
  }
  await out.print('')
}

async function fitLines({ width }: Output, text: string): Promise<string[]> {
  if (width === Infinity) return text.split('\n')
  const lines = text.replaceAll('\t', '    ').split('\n')
  const ruler = await rulerFor(lines)
  return lines.flatMap((line) => wrap(ruler, line, width - INDENT.length))
}
