/** The two ways to read a stored log as a conversation. They show the same messages, also of a damaged log. */
import type { Conversation } from '../../conversation/conversation.ts'
import { ConversationReader, type ReaderOptions } from '../../conversation/reader.ts'
import { readLog } from '../../log/codec/read.ts'
import type { Problem } from '../../log/problem.ts'
import { typed } from '../../log/typed.ts'
import { asStored } from '../../surface-fold/fold.ts'
import { checkLog } from '../../surface-fold/load.ts'
import { type HomeOptions, type LocatedLog, locateLog, openLog } from '../home/locate.ts'
import type { Reading } from './reading.ts'

/** Also folds the log, and so says whether DSH would open it, and what the model had at each moment. */
export async function readConversation(
  name: string | LocatedLog,
  options: HomeOptions & ReaderOptions,
): Promise<Reading & { readonly conversation: Conversation }> {
  const log = await locateLog(name, options)
  let reader!: ConversationReader
  const { ok, problems } = await checkLog(await openLog(log), {
    salvage: true,
    observe: (header) => {
      reader = new ConversationReader(header, options)
      return (event, change) => reader.add(asStored(event), change)
    },
  })
  return { log, ok, problems, conversation: reader.finish() }
}

/** Much quicker, since it applies no load rule. Its `problems` are only those of the file's bytes and rows. */
export async function scanConversation(
  log: LocatedLog,
  options: ReaderOptions,
): Promise<{ readonly conversation: Conversation; readonly problems: readonly Problem[] }> {
  let reader!: ConversationReader
  const { problems } = await readLog(
    await openLog(log),
    (header) => {
      reader = new ConversationReader(header, options)
      return (event) => reader.add(typed(event))
    },
    { salvage: true, unpack: false },
  )
  return { conversation: reader.finish(), problems }
}
