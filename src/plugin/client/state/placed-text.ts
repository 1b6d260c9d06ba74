/** Where the texts that the plugin has put in the composer are now, while the user types around them. */

/** What parts one text from the next. */
export const GAP = '\n\n'

export interface PlacedText {
  /** Its position in the draft. */
  start: number
  /** As it was put there. */
  readonly text: string
}

/** Moves each text along with one change of the draft, and leaves out those that the change has deleted. */
export function followChange<Placed extends PlacedText>(
  texts: readonly Placed[],
  before: string,
  after: string,
): Placed[] {
  const shortest = Math.min(before.length, after.length)
  let [from, keptEnd] = [0, 0]
  while (from < shortest && before[from] === after[from]) from++
  while (from + keptEnd < shortest && before.at(-1 - keptEnd) === after.at(-1 - keptEnd)) keptEnd++
  return followSplice(texts, from, before.length - keptEnd, after.length - before.length)
}

/** The same for a known change: the draft between `from` and `to` was replaced, and grew by `growth`. */
export function followSplice<Placed extends PlacedText>(
  texts: readonly Placed[],
  from: number,
  to: number,
  growth: number,
): Placed[] {
  const left = texts.filter(({ start, text }) => text === '' || start < from || start + text.length > to)
  for (const placed of left)
    placed.start = placed.start >= to ? placed.start + growth : Math.min(placed.start, from)
  return left
}

export function beginsParagraph(draft: string, position: number): boolean {
  return position === 0 || draft.endsWith(GAP, position)
}

/** Whether the text is as it was put there, with nothing typed onto either end. */
export function isUntouched(draft: string, { start, text }: PlacedText): boolean {
  return beginsParagraph(draft, start) && (draft + GAP).startsWith(text + GAP, start)
}
