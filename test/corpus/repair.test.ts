import { globSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { conversationOf, readEvents } from '../support/harms.ts'
import { repaired } from '../support/repair.ts'

const CORPUS = join(import.meta.dirname, '../../../shared/corpus')
const files = globSync([`${CORPUS}/v0/sessions/*/*/*.zstd`, `${CORPUS}/v4/*.jsonl`])

test('there are recorded logs', () => expect(files).not.toEqual([]))

test.each(files.map((file) => [`${basename(dirname(file))}/${basename(file)}`, file]))(
  "%s is harmed only if dsh-recall's tombstone is in it, and a repair fixes that",
  async (_, file) => {
    const stored = await readEvents(file)
    const result = await repaired(readFileSync(file))
    const isHarmed = stored.events.some(({ data }) => 'recall' in data)
    expect(result).toMatchObject({ found: isHarmed ? ['M2', 'H1'] : [], left: [] })
    expect(conversationOf(result)).toEqual(conversationOf(stored))
  },
)
