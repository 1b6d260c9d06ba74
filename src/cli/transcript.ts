/** `replay` for people. */
import wrap from 'wrap-ansi'
import { type Part, type Said, describePart, gistOf, saidIn } from '../conversation/parts.ts'
import type { Replay } from '../offline/read/replay.ts'
import { count } from '../offline/words.ts'
import { estimateMessage, estimateNodes } from '../recall/format/tokens.ts'
import { derivesMessage } from '../surface-fold/surface.ts'
import type { Output } from './output.ts'
import type { Style } from './style.ts'
import type { Column } from './table.ts'
import { oneLine, safe } from './text.ts'

type Row = Said & { readonly seq: number; readonly tokens: number; readonly share: number }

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
  { title: 'TOKENS', text: ({ tokens }) => tokens.toLocaleString('en'), isNumber: true },
  { title: 'SHARE', text: ({ share }) => `${Math.round(share * 100)}%`, isNumber: true },
  { title: 'MESSAGE', text: gistOf, least: 10 },
]

export async function printReplay(
  out: Output,
  replay: Replay,
  { at, brief }: { readonly at?: number; readonly brief?: true },
): Promise<void> {
  const total = estimateNodes(replay.nodes)
  const rows = replay.nodes.filter(derivesMessage).map(({ seq, message }) => {
    const tokens = estimateMessage(message)
    return { seq: replay.originals.get(seq) ?? seq, tokens, share: tokens / total, ...saidIn(message) }
  })
  if (brief) await out.printTable(COLUMNS, rows).then(() => out.print(''))
  else for (const row of out.masker.value(rows)) await printMessage(out, row)

  const recalls = replay.recalls.filter(({ kind }) => kind === 'recall').length
  const sees = at === undefined ? 'The model sees' : `After seq ${at} the model saw`
  const facts = `v${replay.format}, ${count(replay.events, 'event')}, ${count(recalls, 'recall')}`
  await printLines(out, `${sees} ${count(rows.length, 'message')} (${facts}).`, 'dim')
}

async function printMessage(out: Output, { seq, role, from, isError, parts }: Row): Promise<void> {
  const details = [`seq ${seq}`, from, isError && 'failed'].filter(Boolean).join(', ')
  await printLines(out, oneLine(`${role} (${details})`), ROLE_STYLES[role])
  for (const part of parts) {
    const text = (PART_LABELS[part.type] ?? '') + describePart(part)
    await printLines(out, text, part.type === 'reasoning' ? 'dim' : [], INDENT)
  }
  await out.print('')
}

async function printLines(out: Output, text: string, style: Style, indent = ''): Promise<void> {
  const room = out.width - indent.length
  const fitted = room === Infinity ? safe(text) : wrap(safe(text), room, { hard: true, trim: false })
  const lines = fitted.split('\n')
  await out.print(out.tint(style, lines.map((line) => line && indent + line).join('\n')))
}
