import { readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { loadLog } from '../../src/surface-fold/index.ts'
import { Story } from '../../src/testing/index.ts'

/** A sound log of `test/fixtures`, as a story that can go on. */
export async function storedStory(name) {
  const events = []
  const bytes = readFileSync(new URL(`../fixtures/${name}.jsonl`, import.meta.url))
  const { header, problems } = await loadLog(bytes, { observe: () => (event) => events.push(event) })
  expect(problems).toEqual([])
  return new Story(header, events)
}
