/** The prompts of the tree as rows, in the order and with the lines that draw it. */
import { inTreeOrder } from '../../../../conversation/history-tree.ts'
import type { TreePrompt } from '../../../../conversation/prompt-tree.ts'
import type { Kit } from '../../state/kit.ts'

/** Deeper attempts are drawn at this depth. */
const DEEPEST = 5

/** More than a line holds. */
const OPENING_LENGTH = 200

/** What marks code, bold text and headings is only noise in one line. */
const MARKDOWN_SIGNS = /`|(?<!\*)\*\*(?!\*)|(?<=^| )#+ /gu

export interface Row {
  readonly prompt: TreePrompt
  /** The prompt and its reply, masked, each on one line. */
  readonly text: string
  readonly reply: string
  /** All that a search looks at, in lower case. */
  readonly words: string
  /** Absent in a search's results, where the rows between are missing. */
  readonly lines?: Lines
}

export interface Lines {
  readonly depth: number
  /** It branches off the line to its left. */
  readonly isAside: boolean
  /** The depths at which a line enters the row from above, and leaves it below. */
  readonly above: readonly number[]
  readonly below: readonly number[]
}

export function rowsOf({ t, text: { plain } }: Kit, prompts: readonly TreePrompt[]): Row[] {
  const placed = inTreeOrder(prompts, ({ messageId, parent, current }) => ({
    id: messageId,
    parent,
    isPrompt: true,
    stands: current,
  }))
  const oneLine = (text: string): string => plain(text).replace(/\s+/gu, ' ').trim()
  let above: number[] = []
  // From the bottom up, since a line is drawn only as far down as something hangs on it.
  const rows = placed.toReversed().map(({ node: prompt, depth: realDepth, isAside }): Row => {
    const depth = Math.min(realDepth, DEEPEST)
    const below = above
    const joined =
      prompt.parent === null && !isAside && prompt === placed[0]?.node ? [] : [depth - Number(isAside)]
    above = [...new Set([...below.filter((at) => at < depth), ...joined])]
    const text =
      prompt.source === 'user'
        ? oneLine(prompt.text) || t('attempts.noText')
        : t(`dialog.from.${prompt.source}`)
    const reply = oneLine(prompt.reply || (prompt.error?.message ?? '')).replace(MARKDOWN_SIGNS, '')
    const words = [text, reply, prompt.model, ...prompt.files].join('\n').toLowerCase()
    return { prompt, text, reply, words, lines: { depth, isAside, above, below } }
  })
  return rows.reverse()
}

/** The rows that hold every word of the search. Each then shows the place where the first word is. */
export function matching(rows: readonly Row[], search: string): readonly Row[] {
  const wanted = search.toLowerCase().split(/\s+/u).filter(Boolean)
  const [first] = wanted
  if (first === undefined) return rows
  const fromMatch = (text: string): string => {
    const start = text.toLowerCase().indexOf(first) - 16
    return start > 8 ? `…${text.slice(start)}` : text
  }
  return rows
    .filter(({ words }) => wanted.every((word) => words.includes(word)))
    .map(({ prompt, text, reply, words }) => ({
      prompt,
      words,
      text: fromMatch(text),
      reply: fromMatch(reply),
    }))
}

export const openingOf = (text: string): string => text.slice(0, OPENING_LENGTH)
