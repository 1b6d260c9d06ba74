import { existsSync } from 'node:fs'
import { Readable } from 'node:stream'
import { UsageError } from './shell.ts'

/** For `--out`, which never writes over a file. */
export async function writeNew(file: string, text: Iterable<string>): Promise<void> {
  if (existsSync(file)) throw new UsageError(`${file} exists already`)
  const { createFile } = await import('../log/store/write.ts')
  await createFile(file, Readable.from(text, { objectMode: false }))
}
