import { dirname } from 'node:path'
import { encodeLog, textOf } from '../../src/log/index.ts'
import { deriveMessages, loadLog } from '../../src/surface-fold/index.ts'
import { scratchHome } from '../support/home.ts'

/** Stores a story, or these bytes in its place, as the only session of a new home. */
export function store(story, encoding = 'zstd', bytes = encodeLog(story.header, story.events, encoding)) {
  const { home, store } = scratchHome()
  const file = store(story, { encoding, bytes })
  return { home, folder: dirname(file), file, bytes }
}

/** What people typed that the model still has as messages. Throws unless DSH opens the log with no complaint. */
export async function promptsIn(file) {
  const { problems, surface } = await loadLog(file)
  if (problems.length > 0) throw new Error(JSON.stringify(problems))
  return deriveMessages(surface)
    .filter(({ source }) => source.kind === 'user')
    .map(({ content }) => textOf(content))
}
