/** The stored logs on which our verdict is compared with DSH's. */
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** A file for each line of DSH, which holds its logs one after another. `record.ts` writes them. */
export const RECORDED = join(import.meta.dirname, '../../fixtures/recorded')

export function recordedLogs(format: number) {
  return globSync('*.jsonl', { cwd: RECORDED })
    .toSorted()
    .flatMap((file) =>
      readFileSync(join(RECORDED, file), 'utf8')
        .split(/^(?=\{"type":"session",)/m)
        .map((text, index) => ({ name: `${file} #${index}`, text })),
    )
    .filter(({ text }) => rowsOf(text)[0].version === format)
}

export const rowsOf = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))

export const textOf = (rows) =>
  rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`).join('')

/** Small v4 logs, sound or with one fault. Each has DSH 0.2's verdict, its words for a refusal, and the rule that they mean. */
export const vectors = rowsOf(readFileSync(join(RECORDED, '../v4-vectors.jsonl'), 'utf8'))
