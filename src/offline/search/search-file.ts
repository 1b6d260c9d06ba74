import { isSpoken } from '../../conversation/conversation.ts'
import { type Part, type Said, describePart } from '../../conversation/parts.ts'
import type { Problem } from '../../log/problem.ts'
import { withoutJsonEscapes } from '../../repair/secrets/escapes.ts'
import { type LocatedLog, sessionIdOf } from '../home/locate.ts'
import { updatedAtOf } from '../home/updated.ts'
import { scanConversation } from '../read/conversation.ts'
import { Masker } from '../secrets/masker.ts'
import { whyUnreadable } from '../verify/verdict.ts'

export interface Query {
  /** A message must have all of these. None has the flag `g` or `y`. */
  readonly words: readonly RegExp[]
  /** The words as they were typed. If it is set, a message must have this too. */
  readonly phrase?: RegExp
  readonly since?: number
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

export interface SearchedFile extends Omit<SearchResult, 'matches' | 'masked'> {
  /** Each with the ids of the credentials that are masked in it or in the title. */
  readonly matches: readonly (Match & { readonly masked: readonly string[] })[]
  /** 0 where there is nothing to report, and so nothing to put in order. */
  readonly updatedAt: number
  /** Some message has all the words, so a search for recalled text or for another order may find it. */
  readonly hasWords: boolean
  /** Something besides a compaction has changed the history, so there may be recalled text. */
  readonly mayHide: boolean
}

/** Little comes before the match, so that a narrow column still shows it, also among wide characters. */
const SNIPPET = { before: 12, word: 8, length: 160 }

export async function searchFile(log: LocatedLog, query: Query): Promise<SearchedFile> {
  const searched = await search(log, query).catch((error: unknown) => ({
    sessionId: sessionIdOf(log),
    file: log.file,
    title: null,
    matches: [],
    problem: whyUnreadable(error),
    hasWords: false,
    mayHide: false,
  }))
  const isReported = searched.matches.length > 0 || searched.problem !== undefined
  return { ...searched, updatedAt: isReported && log.isFile ? await updatedAtOf(log) : 0 }
}

async function search(
  log: LocatedLog,
  { words, phrase, since = -Infinity, role, includeRecalled, showSecrets }: Query,
): Promise<Omit<SearchedFile, 'updatedAt'>> {
  const masker = new Masker({ showSecrets })
  // Only at the end of the log is it known which snippets are shown.
  const maskedBySnippet = new Map<string, string[]>()
  const sought = phrase ? [phrase] : words
  let hasWords = false
  const shorten = (said: Said): Said | undefined => {
    if (role && said.role !== role) return undefined
    const texts = said.parts.map(searchedText)
    if (!words.every((word) => texts.some((text) => word.test(text)))) return undefined
    hasWords ||= said.role !== 'system'
    const ids = new Set<string>()
    const text = snippetIn(texts, sought, masker, ids)
    if (text === undefined) return undefined
    if (ids.size > 0) maskedBySnippet.set(text, [...new Set([...ids, ...(maskedBySnippet.get(text) ?? [])])])
    return { role: said.role, parts: [{ type: 'text', text }] }
  }
  const { conversation, problems } = await scanConversation(log, { includeRecalled, shorten })
  const entries = conversation.entries.filter((entry) => isSpoken(entry) && entry.said && entry.time >= since)
  const problem = problems.find(({ lost }) => lost)
  const title = entries.length > 0 || problem ? conversation.title && masker.title(conversation.title) : null
  const matches = entries.flatMap(({ seq, id, time, role, visible, said, dropped }) =>
    (said?.parts ?? []).map(describePart).map((snippet) => ({
      seq,
      messageId: id,
      time,
      role,
      recalled: !visible || (includeRecalled === true && dropped?.output === true),
      snippet,
      masked: [...(maskedBySnippet.get(snippet) ?? []), ...masker.ids],
    })),
  )
  return {
    // A log whose header is lost goes by its folder.
    sessionId: conversation.header.id || sessionIdOf(log),
    file: log.file,
    title,
    matches,
    ...(problem && { problem }),
    hasWords,
    mayHide: conversation.visibility.allReplacements.some(
      ({ kind }) => kind !== 'summary' && kind !== 'rewrite',
    ),
  }
}

/**
 * People search for what a command said, not for how JSON spells it. An accent may be stored as a character of its
 * own, as in the file names of macOS.
 */
function searchedText(part: Part): string {
  return (part.type === 'tool-call' ? withoutJsonEscapes(describePart(part)) : describePart(part)).normalize()
}

/** The text around the first place where any of the patterns matches. */
function snippetIn(
  texts: readonly string[],
  patterns: readonly RegExp[],
  masker: Masker,
  ids: Set<string>,
): string | undefined {
  for (const text of texts) {
    const index = Math.min(...patterns.map((pattern) => pattern.exec(text)?.index ?? Infinity))
    if (index === Infinity) continue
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
