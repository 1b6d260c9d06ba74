/** A stored message does not say which of its `@words` were chips. Those that name a file of the session are. */
import * as v from 'valibot'
import { doubtfulPaths } from './references.ts'
import { awaitSeam, present } from './seams.ts'
import type { Context } from './types.ts'

interface FileReferences {
  /** What the composer's own `@` menu lists for this query. */
  list?(sessionId: string, query: string, signal: AbortSignal): Promise<unknown>
}

const LISTED = v.variant('ok', [
  v.object({ ok: v.literal(true), value: v.array(v.object({ path: v.string() })) }),
  v.object({ ok: v.literal(false) }),
])

/** A path that is past either limit comes back as text, which DSH sends just as it sends a chip. */
const MOST_LOOKUPS = 20
const PATIENCE_MS = 3000

export async function findPaths(
  ctx: Context,
  sessionId: string,
  texts: readonly string[],
): Promise<Set<string>> {
  const paths = [...new Set(texts.flatMap(doubtfulPaths))].slice(0, MOST_LOOKUPS)
  const signal = AbortSignal.timeout(PATIENCE_MS)
  const lookUp = async (path: string): Promise<string[]> => {
    const files = present(ctx.get('remote.fileReferences') as FileReferences | undefined)
    const listed = v.parse(
      LISTED,
      await present(files.list?.(sessionId, path, signal)).catch(() => ({ ok: false })),
    )
    return listed.ok ? listed.value.map((file) => file.path) : []
  }
  const found = await Promise.all(paths.map((path) => awaitSeam('fileList', () => lookUp(path))))
  return new Set(found.flatMap((listed) => listed ?? []))
}
