/** Erasing a secret from the rows of a log. Equal texts are masked alike, so a tool call still matches its reply. */
import type { EventDraft } from '../../log/events.ts'
import { replacedRange } from '../../log/formats.ts'
import { isCount, isList, items, members } from '../../log/json.ts'
import { withoutSignatures } from '../../recall/format/signatures.ts'
import { TITLE_SUFFIX } from './credentials.ts'
import { type Row, type RowName, RowWalker, nameOf } from './rows.ts'
import type { Occurrence, Secret } from './secret.ts'

/** A row that held the secret. */
export interface Trace extends RowName {
  /** The text around it, with words in brackets for what goes. */
  readonly snippet: string
}

/** The first words of a text that held the secret. DSH makes titles of such words, and may cut them within the secret. */
export interface Opening {
  readonly before: string
  readonly secret: string
}

/** They do not give the secret's length away. */
const LABELS: Record<Occurrence['of'], string> = {
  whole: '[secret]',
  part: '[credential from the secret]',
  start: '[start of the secret]',
  end: '[end of the secret]',
}
const CONTEXT_LENGTH = 40
const LONGEST_OPENING = 200

export class Eraser extends RowWalker {
  /** In the order of the rows. */
  readonly traces: Trace[] = []
  /** Something was found that cannot be there by chance. Without that, the traces are no reason to change a file. */
  hasProof = false
  /** The secret also stands where it cannot be masked, such as in an id. */
  isInStructure = false
  readonly #secret: Secret
  readonly #openings = new Map<string, Opening>()
  readonly #snippets = new Map<Row, string>()
  /** The seqs of the changed events that the model still gets. A reply that is made after one of them is stale. */
  readonly #changedSeqs = new Set<number>()

  /** `openings` are those of other files, from which a title in this one may have come. */
  constructor(secret: Secret, openings: readonly Opening[] = []) {
    super()
    this.#secret = secret
    for (const opening of openings) this.#remember(opening)
  }

  get openings(): Opening[] {
    return [...this.#openings.values()]
  }

  protected needOf(json: string): 'texts' | 'parsing' | 'nothing' {
    if (this.#secret.mayBeIn(json) || (this.#openings.size > 0 && /"title":|…"/.test(json))) return 'texts'
    return this.#changedSeqs.size > 0 && /"replayState"|"surfaceOp": ?\{/.test(json) ? 'parsing' : 'nothing'
  }

  protected onText(text: string, row: Row, key: string): string {
    const cut = key === 'title' || text.endsWith('…') ? this.#cutIn(text) : undefined
    const found = cut ? [cut] : this.#secret.findIn(text)
    const [first] = found
    if (!first) return text
    this.hasProof ||= found.some(({ isProof }) => isProof)
    if (first.isProof && !cut && first.start < LONGEST_OPENING) {
      const before = text.slice(0, first.start).trimStart()
      this.#remember({ before: oneSpaced(before), secret: oneSpaced(text.slice(first.start, first.end)) })
    }
    if (!this.#snippets.has(row)) this.#snippets.set(row, snippetOf(text, found))
    return this.#secret.mask(text, found)
  }

  protected override onName(name: string): void {
    this.isInStructure ||= this.#secret.findIn(name).some(({ isProof }) => isProof)
  }

  protected override onDone(rows: readonly Row[]): void {
    // DSH's upgrade wants a reply and its stream to hold the same record, so they keep it or lose it together.
    const isStale = this.#changedSeqs.size > 0 || rows.some(({ isChanged }) => isChanged)
    if (!isStale) return
    const isSigned = rows.some(({ replies }) => replies.some((reply) => withoutSignatures(reply) !== reply))
    for (const row of rows) {
      for (const reply of isSigned ? row.replies : []) {
        delete reply.replayState
        row.isChanged = true
      }
      this.#followSurface(row)
      const snippet = this.#snippets.get(row)
      if (snippet !== undefined) this.traces.push({ ...nameOf(row), snippet })
    }
    this.#snippets.clear()
  }

  /** Replies that were made after the secret had been recalled or summarised never saw it, and keep their signatures. */
  #followSurface({ value, isChanged }: Row): void {
    const row = members(value)
    const range = replacedRange(row as unknown as EventDraft)
    if (range) {
      const isCited = (seq: number): boolean =>
        items(row.sourceEventSeqs).some((run) =>
          isList(run) ? Number(run[0]) <= seq && seq <= Number(run[1]) : run === seq,
        )
      for (const seq of this.#changedSeqs)
        if (range.start <= seq && seq <= range.end && isCited(seq)) this.#changedSeqs.delete(seq)
    }
    // Before format v3, the system prompt is in a request's header.
    const isSent = row.surfaceOp !== undefined || row.type === 'request/header'
    if (isChanged && isSent && isCount(row.seq)) this.#changedSeqs.add(row.seq)
  }

  #remember(opening: Opening): void {
    this.#openings.set(JSON.stringify(opening), opening)
  }

  /** Where a title ends within the secret. However little of it is there, it was copied from a text that held it. */
  #cutIn(title: string): Occurrence | undefined {
    if (title.length > 2 * LONGEST_OPENING) return undefined
    const words = title.replace(TITLE_SUFFIX, '')
    const opening = this.openings.find(
      ({ before, secret }) => words.length > before.length && (before + secret).startsWith(words),
    )
    return opening && { start: opening.before.length, end: words.length, of: 'start', isProof: true }
  }
}

function oneSpaced(text: string): string {
  return text.replace(/\s+/g, ' ')
}

/** The first occurrence with the text around it. No word is cut in two, since half of some other key could not be masked. */
function snippetOf(text: string, found: readonly Occurrence[]): string {
  const { start: firstStart, end: firstEnd } = found[0] as Occurrence
  const from = Math.max(0, firstStart - CONTEXT_LENGTH)
  const to = firstEnd + CONTEXT_LENGTH
  let snippet = ''
  let at = from
  for (const { start, end, of } of found.filter((each) => each.start < to)) {
    const between = text.slice(at, start)
    snippet += (at === from && from > 0 ? between.replace(/^[!-~]*/, '…') : between) + LABELS[of]
    at = end
  }
  const after = text.slice(at, Math.max(at, to))
  const isAtEnd = at + after.length === text.length
  // Taken apart and joined, the snippet no longer keeps the whole text in memory.
  return Array.from(snippet + (isAtEnd ? after : after.replace(/[!-~]*$/, '…')))
    .join('')
    .toWellFormed()
}
