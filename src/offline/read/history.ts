import { FOR_HISTORY, type HistoryEntry, historyEntriesOf } from '../../conversation/history-entries.ts'
import type { HomeOptions, LocatedLog } from '../home/locate.ts'
import { readConversation } from './conversation.ts'
import type { Reading } from './reading.ts'

/** Each prompt, recalled ones too, and each change to the model's history, in the order of the log. */
export async function historyOf(
  name: string | LocatedLog,
  options: HomeOptions = {},
): Promise<Reading & { readonly entries: HistoryEntry[] }> {
  const { conversation, ...reading } = await readConversation(name, { ...options, ...FOR_HISTORY })
  return { ...reading, entries: historyEntriesOf(conversation) }
}
