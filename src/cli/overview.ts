/** What a command has to say about a whole home: sessions that are alike in one group, each by its title. */
import { type HomeOptions, locateSessions, sessionIdOf } from '../offline/home/locate.ts'
import { summarise } from '../offline/read/summary.ts'
import { count } from '../offline/words.ts'
import type { Output } from './output.ts'
import { shortIds } from './short-ids.ts'
import { oneLine } from './text.ts'

const MOST_LISTED = 5

export interface Mention {
  readonly file: string
  /** Sessions with the same status and cause form a group. */
  readonly status: string
  readonly style: 'green' | 'yellow' | 'red'
  readonly cause?: string
  /** What holds for this session alone, such as a command. It is given the session's shortest name. */
  readonly details?: (name: string) => readonly string[]
}

/** The groups in the order in which they first appear, and in each the newest sessions. */
export async function overviewLines(
  out: Output,
  mentions: readonly Mention[],
  where: HomeOptions,
): Promise<string[]> {
  if (mentions.length === 0) return []
  const logs = new Map(locateSessions(where).map((log) => [log.file, log]))
  const names = shortIds([...logs.values()].map(sessionIdOf))
  const lines: string[] = []
  for (const group of Map.groupBy(mentions, ({ status, cause }) => `${status} ${cause}`).values()) {
    const { status, style, cause } = group[0] as Mention
    lines.push(
      '',
      `${out.paint(style, status)}: ${count(group.length, 'session')}.${cause ? ` ${cause}` : ''}`,
    )
    const sessions = []
    for (const { file, details } of group) {
      // What is no session, such as a misplaced file, goes by its path.
      const log = logs.get(file)
      const { title, updatedAt = 0 } = log ? await summarise(log) : {}
      const name = (log && names.get(sessionIdOf(log))) ?? file
      sessions.push({ name, title, updatedAt, details })
    }
    const listed = sessions.sort((a, b) => b.updatedAt - a.updatedAt).slice(0, MOST_LISTED)
    for (const { name, title, details } of listed) {
      lines.push(`  ${out.paint('cyan', name)}${title ? `  ${oneLine(out.masker.title(title))}` : ''}`)
      lines.push(...(details?.(name) ?? []).map((line) => `    ${oneLine(line)}`))
    }
    if (listed.length < group.length) lines.push(`  and ${group.length - listed.length} more`)
  }
  return lines
}
