import { basename, dirname } from 'node:path'
import { isSpoken } from '../../conversation/conversation.ts'
import { type Said, describePart } from '../../conversation/parts.ts'
import type { Problem } from '../../log/problem.ts'
import { idOfFolder } from '../../log/store/names.ts'
import { withoutJsonEscapes } from '../../repair/secrets/escapes.ts'
import type { LocatedLog } from '../home/locate.ts'
import { scanConversation } from '../read/conversation.ts'
import { Masker } from '../secrets/masker.ts'
import { whyUnreadable } from '../verify/verdict.ts'

export interface Query {
  /** Without the flags `g` and `y`. */
  readonly pattern: RegExp
  readonly role?: Said['role']
  readonly includeRecalled?: boolean
  /** Without this, credentials are masked in the snippets and the title. They are searched all the same. */
  readonly showSecrets?: boolean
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
  /** The ids of the credentials that are masked in this result, if there are any. */
  readonly masked?: readonly string[]
  /** Why some or all of the log could not be searched. */
  readonly problem?: Problem
}

/** Little comes before the match, so that a narrow column still shows it, also among wide characters. */
const SNIPPET = { before: 12, word: 8, length: 160 }

export async function searchFile(
  log: LocatedLog,
  { pattern, role, includeRecalled, showSecrets }: Query,
): Promise<SearchResult> {
  const { file } = log
  const masker = new Masker({ showSecrets })
  // Only at the end of the log is it known which snippets are shown.
  const maskedBySnippet = new Map<string, string[]>()
  const shorten = (said: Said): Said | undefined => {
    const ids = new Set<string>()
    const text = role && said.role !== role ? undefined : snippetIn(said, pattern, masker, ids)
    if (text !== undefined && ids.size > 0)
      maskedBySnippet.set(text, [...new Set([...ids, ...(maskedBySnippet.get(text) ?? [])])])
    return text === undefined ? undefined : { role: said.role, parts: [{ type: 'text', text }] }
  }
  try {
    const { conversation, problems } = await scanConversation(log, { includeRecalled, shorten })
    const title = conversation.title && masker.title(conversation.title)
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
    const ids = matches.flatMap(({ snippet }) => [...(maskedBySnippet.get(snippet) ?? []), ...masker.ids])
    const masked = ids.length > 0 && { masked: [...new Set(ids)] }
    return { sessionId: conversation.header.id, file, title, matches, ...masked, ...(problem && { problem }) }
  } catch (error) {
    const sessionId = idOfFolder(basename(dirname(file)))
    return { sessionId, file, title: null, matches: [], problem: whyUnreadable(error) }
  }
}

function snippetIn({ parts }: Said, pattern: RegExp, masker: Masker, ids: Set<string>): string | undefined {
  for (const part of parts) {
    // People search for what a command said, not for how JSON spells it.
    // An accent may be stored as a character of its own, as in the file names of macOS.
    const text = (
      part.type === 'tool-call' ? withoutJsonEscapes(describePart(part)) : describePart(part)
    ).normalize()
    const index = text.search(pattern)
    if (index === -1) continue
    const earliest = Math.max(0, index - SNIPPET.before)
    const wordStart = /\w*$/.exec(text.slice(Math.max(0, earliest - SNIPPET.word), earliest))?.[0] ?? ''
    const start = earliest - wordStart.length
    const end = start + SNIPPET.length
    // V8 keeps the whole text in memory for as long as a slice of it lives. Splitting and joining makes a real copy.
    const characters = Array.from(masker.excerpt(text, start, end, ids)).filter((character) =>
      character.isWellFormed(),
    )
    return `${start > 0 ? '…' : ''}${characters.join('')}${end < text.length ? '…' : ''}`
  }
  return undefined
}
