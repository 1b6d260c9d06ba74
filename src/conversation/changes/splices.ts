/** Differences between lists of lines, and how they are found again in a file that has moved on. */
import { diffArrays } from 'diff'

export type Lines = readonly string[]

/** Changed lines with up to three unchanged ones on each side. DSH's log holds no line numbers for them. */
export interface Hunk {
  readonly before: Lines
  readonly after: Lines
}

/** Puts `lines` in the place of the `count` lines from index `at`. */
export interface Splice {
  readonly at: number
  readonly count: number
  readonly lines: Lines
}

export const CONTEXT_LINES = 3

/** The cost of a diff grows with the square of its size. Past this many changed lines, a coarser one will do. */
export const MOST_CHANGED_LINES = 2000

/** Ascending splices that turn `from` into `to`. */
export function splicesBetween(from: Lines, to: Lines): Splice[] {
  const parts = diffArrays([...from], [...to], { maxEditLength: MOST_CHANGED_LINES })
  if (!parts) return [spliceOf({ before: from, after: to }, 0)]
  const splices: Splice[] = []
  let at = 0
  for (const { added, removed, value, count } of parts) {
    const last = splices.at(-1)
    const open = (added || removed) && last && last.at + last.count === at ? splices.pop() : undefined
    if (removed) splices.push({ at: open?.at ?? at, count, lines: open?.lines ?? [] })
    if (added) splices.push({ at: open?.at ?? at, count: open?.count ?? 0, lines: value })
    if (!added) at += count
  }
  return splices
}

/** `make` turns a new line into an item of the list. */
export function spliced<Item>(
  items: readonly Item[],
  splices: readonly Splice[],
  make: (line: string) => Item,
): Item[] {
  const pieces: (readonly Item[])[] = []
  let from = 0
  for (const { at, count, lines } of splices) {
    pieces.push(items.slice(from, at), lines.map(make))
    from = at + count
  }
  return [...pieces.flatMap((piece) => piece), ...items.slice(from)]
}

/**
 * A three-way merge. Both lists were made for the same text. This gives the places of `splices` once `later` has been
 * applied, or undefined if the two change the same lines.
 */
export function movedPast(splices: readonly Splice[], later: readonly Splice[]): Splice[] | undefined {
  if (splices.some((splice) => later.some((other) => clash(splice, other)))) return undefined
  return splices.map((splice) => {
    const above = later.filter(({ at, count }) => at + count <= splice.at)
    return { ...splice, at: above.reduce((at, { count, lines }) => at + lines.length - count, splice.at) }
  })
}

function clash(splice: Splice, later: Splice): boolean {
  const gap = Math.max(splice.at - (later.at + later.count), later.at - (splice.at + splice.count))
  // Changes that only touch can both stand, unless the lines that say where one of them belongs are gone.
  return gap < 0 || (gap === 0 && (splice.count === 0 || later.lines.length === 0))
}

/**
 * The splices that turn each hunk's `before` into its `after` in these lines. It is undefined unless every hunk has
 * exactly one place, so a change is never put into a stretch that only looks like its own.
 */
export function placeHunks(lines: Lines, hunks: readonly Hunk[]): Splice[] | undefined {
  const places = hunks.map((hunk) => placesOf(lines, hunk))
  // Hunks are in the file's order. Taking each as early and then as late as possible must give the same places.
  let from = 0
  const earliest = hunks.map(({ before }, index) => {
    const at = places[index]?.find((place) => place >= from) ?? Infinity
    from = at + before.length
    return at
  })
  const isSure = hunks.every(({ before }, index) => {
    const limit = (earliest[index + 1] ?? lines.length) - before.length
    return places[index]?.findLast((place) => place <= limit) === earliest[index]
  })
  return isSure ? hunks.map((hunk, index) => spliceOf(hunk, earliest[index] ?? 0)) : undefined
}

/** Whether a hunk's `after` stands in these lines already, other than as a part of its `before`. */
export function isApplied(lines: Lines, { before, after }: Hunk): boolean {
  if (after.length === 0) return false
  const starts = indexesOf(lines, before)
  return indexesOf(lines, after).some(
    (at) => !starts.some((start) => start <= at && at + after.length <= start + before.length),
  )
}

export function reversed({ before, after }: Hunk): Hunk {
  return { before: after, after: before }
}

/** A hunk with fewer unchanged lines on one side lay at that edge of the file. It is looked for there first. */
function placesOf(lines: Lines, hunk: Hunk): number[] {
  const places = indexesOf(lines, hunk.before)
  const [head, tail] = marginsOf(hunk)
  const atEdge = places.filter(
    (at) =>
      (head >= CONTEXT_LINES || at === 0) &&
      (tail >= CONTEXT_LINES || at + hunk.before.length === lines.length),
  )
  return atEdge.length > 0 ? atEdge : places
}

function indexesOf(lines: Lines, part: Lines): number[] {
  const wanted = part.map(withoutReturn)
  const places: number[] = []
  for (let at = 0; at + wanted.length <= lines.length; at++)
    if (wanted.every((line, index) => lines[at + index] === line)) places.push(at)
  return places
}

/** The hunk without its unchanged lines, if it starts at `at`. */
function spliceOf(hunk: Hunk, at: number): Splice {
  const { before, after } = hunk
  const [head, longestTail] = marginsOf(hunk)
  const tail = Math.min(longestTail, before.length - head, after.length - head)
  return { at: at + head, count: before.length - head - tail, lines: after.slice(head, after.length - tail) }
}

/** How many lines the two sides share at their start, and at their end. */
export function marginsOf({ before, after }: Hunk): [head: number, tail: number] {
  const most = Math.min(before.length, after.length)
  let [head, tail] = [0, 0]
  while (head < most && before[head] === after[head]) head++
  while (tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++
  return [head, tail]
}

/** A line that the live DSH recorded keeps the carriage return of a Windows line end. */
export function withoutReturn(line: string): string {
  return line.endsWith('\r') ? line.slice(0, -1) : line
}

export function hasReturns(hunks: readonly Hunk[]): boolean {
  return hunks.some(({ before, after }) => [...before, ...after].some((line) => line.endsWith('\r')))
}

export function sameLines(one: Lines, other: Lines): boolean {
  return one.length === other.length && one.every((line, index) => line === other[index])
}

/** The lines of a text, without their line ends. */
export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/)
}
