import { basename, dirname } from 'node:path'
import { isSpoken } from '../../conversation/conversation.ts'
import { type Said, describePart } from '../../conversation/parts.ts'
import type { Problem } from '../../log/problem.ts'
import { idOfFolder } from '../../log/store/names.ts'
import type { LocatedLog } from '../home/locate.ts'
import { scanConversation } from '../read/conversation.ts'
import { whyUnreadable } from '../verify/verdict.ts'

export interface Query {
  /** Without the flags `g` and `y`. */
  readonly pattern: RegExp
  readonly role?: Said['role']
  readonly includeRecalled?: boolean
}

export interface Match {
  /** These two name the message to `recall` and `undo`, and the seq also to `replay --at`. */
  readonly seq: number
  readonly messageId: string
  readonly time: number
  readonly role: Said['role']
  /** It was recalled, dropped, cut out or edited away. */
  readonly recalled: boolean
  /** The first match in the message, and the text around it. */
  readonly snippet: string
}

export interface SearchResult {
  readonly sessionId: string
  readonly file: string
  readonly title: string | null
  /** In the order of the log. */
  readonly matches: readonly Match[]
  /** Why some or all of the log could not be searched. */
  readonly problem?: Problem
}

/** Little comes before the match, so that a narrow column still shows it, also among wide characters. */
const SNIPPET = { before: 12, word: 8, length: 160 }

export async function searchFile(
  log: LocatedLog,
  { pattern, role, includeRecalled }: Query,
): Promise<SearchResult> {
  const { file } = log
  const shorten = (said: Said): Said | undefined => {
    const text = role && said.role !== role ? undefined : snippetIn(said, pattern)
    return text === undefined ? undefined : { role: said.role, parts: [{ type: 'text', text }] }
  }
  try {
    const { conversation, problems } = await scanConversation(log, { includeRecalled, shorten })
    const { header, title } = conversation
    const matches = conversation.entries
      .filter(isSpoken)
      .flatMap(({ seq, id, time, role, visible, said, dropped }) =>
        (said?.parts ?? []).map((part) => ({
          seq,
          messageId: id,
          time,
          role,
          recalled: !visible || (includeRecalled === true && dropped?.output === true),
          snippet: describePart(part),
        })),
      )
    const problem = problems.find(({ lost }) => lost)
    return { sessionId: header.id, file, title, matches, ...(problem && { problem }) }
  } catch (error) {
    const sessionId = idOfFolder(basename(dirname(file)))
    return { sessionId, file, title: null, matches: [], problem: whyUnreadable(error) }
  }
}

function snippetIn({ parts }: Said, pattern: RegExp): string | undefined {
  for (const part of parts) {
    // An accent may be stored as a character of its own, as in the file names of macOS.
    const text = (part.type === 'tool-call' ? unescaped(describePart(part)) : describePart(part)).normalize()
    const index = text.search(pattern)
    if (index === -1) continue
    const earliest = Math.max(0, index - SNIPPET.before)
    const wordStart = /\w*$/.exec(text.slice(Math.max(0, earliest - SNIPPET.word), earliest))?.[0] ?? ''
    const start = earliest - wordStart.length
    const end = start + SNIPPET.length
    // V8 keeps the whole text in memory for as long as a slice of it lives. Splitting and joining makes a real copy.
    const characters = Array.from(text.slice(start, end)).filter((character) => character.isWellFormed())
    return `${start > 0 ? '…' : ''}${characters.join('')}${end < text.length ? '…' : ''}`
  }
  return undefined
}

/** People search for what a command said, not for how JSON spells it. */
function unescaped(json: string): string {
  return json.replace(/\\(?:u[\dA-Fa-f]{4}|["\\/bfnrt])/g, (escape) => JSON.parse(`"${escape}"`))
}
