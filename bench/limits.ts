import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { compressFrame } from '../src/log/codec/zstd.ts'
import { encodeHeader } from '../src/log/codec/header.ts'
import { story } from '../src/testing/index.ts'
import { cost, heading, table } from './report.ts'
import type { Workbench } from './workbench.ts'

const MIB = 2 ** 20
const note = (json: string) => `{"type":"note","seq":0,"time":1,"ignorable":true,"data":${json}}\n`

const ROWS: Record<string, () => string> = {
  'One row of 20 million `{},`': () => note(`[${'{},'.repeat(20e6)}0]`),
  'One row of 20 million `0,`': () => note(`[${'0,'.repeat(20e6)}0]`),
  'One row of 256 MiB': () => note(`"${'x'.repeat(256 * MIB)}"`),
  'A row nested a million deep': () => note('['.repeat(1e6) + ']'.repeat(1e6)),
  '100 million blank lines': () => '\n'.repeat(1e8),
}

/** What it costs to refuse a small zstd file that would expand without bound. */
export function limits(bench: Workbench): void {
  heading('Refusing a log that is past a limit')
  const row = table('Content', 'Stored', '`replay`', 'Its message')
  const file = join(bench.folder, 'session.v4.jsonl.zstd')
  for (const [name, text] of Object.entries(ROWS)) {
    const bytes = Buffer.concat([encodeHeader(story(4).header), text()].map(compressFrame))
    writeFileSync(file, bytes)
    const taken = bench.ours(['replay', file], { mayRefuse: true })()
    row(name, `${(bytes.length / 1000).toFixed(1)} kB`, cost(taken), taken.limit ?? 'It was not refused')
  }
}
