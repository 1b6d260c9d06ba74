import { extname } from 'node:path'
import { type Command, Option } from 'commander'
import type { ExportFormat } from '../../offline/export/export.ts'
import { MAY_HOLD_RECALLED } from '../../offline/export/exported.ts'
import { writeNew } from '../new-file.ts'
import { type CommonOptions, type Shell, UsageError } from '../shell.ts'
import { safe } from '../text.ts'

interface Options extends CommonOptions {
  readonly format?: ExportFormat
  readonly includeRecalled?: true
  readonly includeContext?: true
  readonly out?: string
}

const FORMATS: readonly ExportFormat[] = ['md', 'json', 'html']
const BY_SUFFIX = new Map<string, ExportFormat>([
  ['.json', 'json'],
  ['.html', 'html'],
  ['.htm', 'html'],
])
/** The programs that open such a file cannot read Markdown. */
const OTHER_FORMATS = /^\.(?:pdf|docx?|odt|rtf|epub|xlsx?|csv|pptx?|png|jpe?g|svg|zip|jsonl|xml)$/

export function addExport(program: Command, shell: Shell): void {
  shell
    .command(program, 'export <log>', 'write the conversation as Markdown, JSON or a web page', [
      'export 3b66 --out chat.md',
      'export 3b66 --out timeline.html',
      'export export.zip --format json --include-recalled',
    ])
    .addOption(new Option('--format <format>', 'by default the suffix of --out, else md').choices(FORMATS))
    .option('--include-recalled', 'put recalled text in too')
    .option('--include-context', 'put the system prompt and files such as AGENTS.md in a web page')
    .option('--out <file>', 'write to a new file')
    .action(async (name: string, options: Options) => {
      const { exportLog } = await import('../../offline/export/export.ts')
      const format = options.format ?? formatFor(options.out ?? '')
      const exported = await exportLog(name, { ...options, format })
      await shell.report(exported)
      if (exported.isIncomplete) await shell.warn(`the export is marked as incomplete. ${MAY_HOLD_RECALLED}`)
      for (const id of exported.masked) shell.masker.ids.add(id)
      const text = madeSafe(exported.text)
      await (options.out === undefined ? shell.out.streamExact(text) : writeNew(options.out, text))
    })
}

function formatFor(file: string): ExportFormat {
  const suffix = extname(file).toLowerCase()
  if (!OTHER_FORMATS.test(suffix)) return BY_SUFFIX.get(suffix) ?? 'md'
  const advice = suffix === '.pdf' ? '. For a PDF, export to .html and print that page' : ''
  throw new UsageError(`export writes .md, .json or .html, but not ${suffix}${advice}`)
}

/** Spells out control characters in a file too, since someone may later print it to a terminal. */
function* madeSafe(text: Iterable<string>): Generator<string> {
  for (const piece of text) yield safe(piece)
}
