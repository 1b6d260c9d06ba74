import { readFile } from 'node:fs/promises'
import { expect } from 'vitest'
import type { Conversation } from './conversation.ts'
import { opened } from './judge.ts'

/** What DSH has stored of this session passes our load rules, and DSH 0.2 opens it, after its upgrade if need be. */
export async function expectSound(chat: Conversation) {
  expect((await chat.stored()).problems).toEqual([])
  return opened(await readFile(chat.logFile()))
}
