import measure from 'fast-string-truncated-width'
import type { Style } from './style.ts'
import { oneLine } from './text.ts'

export interface Column<Row> {
  readonly title: string
  /** May come straight from a log. */
  readonly text: (row: Row) => string
  readonly style?: (row: Row) => Style | undefined
  readonly isNumber?: true
  /** It may be cut down to this many columns. */
  readonly least?: number
  /** Which end is cut off. Of a path, the end says more than the start. */
  readonly position?: 'start' | 'end'
  /** If cutting is not enough, columns are left out: first the one with 1 here, then 2. An empty one always is. */
  readonly leaves?: number
}

const GAP = 2
/** The most that a column which can be cut may take, even in a pipe. Otherwise one long cell would pad every row. */
const WIDEST = 100

interface Laid<Row> extends Column<Row> {
  readonly cells: readonly string[]
  width: number
}

/** A row to a line, never wider than the terminal. */
export function* tableLines<Row>(
  out: { readonly width: number; paint(style: Style, text: string): string },
  columns: readonly Column<Row>[],
  rows: readonly Row[],
): Generator<string> {
  const cellsOf = ({ title, text }: Column<Row>): string[] => [
    title,
    ...rows.map((row) => oneLine(text(row).slice(0, 10 * WIDEST))),
  ]
  const filled = columns.map((column) => ({ ...column, cells: cellsOf(column), width: 0 }))
  for (const column of filled) {
    const most = column.least ? WIDEST : Infinity
    for (const cell of column.cells)
      if (column.width < most) column.width = Math.min(most, Math.max(column.width, measure(cell).width))
  }
  const laid = fit(
    filled.filter(({ leaves, cells }) => !leaves || cells.slice(1).some(Boolean)),
    out.width,
  )

  for (const [index, row] of [undefined, ...rows].entries()) {
    const cells = laid.map(({ cells, width, position = 'end', isNumber, style }) => {
      const { text, room } = cut(cells[index] ?? '', width, position)
      const chosen = row === undefined ? 'dim' : style?.(row)
      const painted = chosen && text ? out.paint(chosen, text) : text
      const padding = ' '.repeat(room)
      return isNumber ? padding + painted : painted + padding
    })
    yield `${cells.join(' '.repeat(GAP)).trimEnd()}\n`
  }
}

/** The text, with an ellipsis in place of what does not fit, and how many columns that leaves over. */
function cut(text: string, width: number, position: 'start' | 'end'): { text: string; room: number } {
  const room = width - measure(text).width
  if (room >= 0) return { text, room }
  // The library can cut too, but does so in the wrong place in text of mixed scripts.
  const characters = Array.from(text)
  for (let count = width - 1; ;) {
    const kept =
      position === 'end'
        ? characters.slice(0, count)
        : characters.slice(Math.max(0, characters.length - count))
    const rest = position === 'end' ? `${kept.join('')}…` : `…${kept.join('')}`
    const excess = measure(rest).width - width
    if (excess <= 0) return { text: rest, room: -excess }
    // No character takes more than two columns, so at least this many have to go.
    count = kept.length - Math.ceil(excess / 2)
  }
}

function fit<Row>(columns: Laid<Row>[], room: number): Laid<Row>[] {
  const leastOf = ({ least = Infinity, width }: Laid<Row>): number => Math.min(least, width)
  const total = (widthOf: (column: Laid<Row>) => number): number =>
    columns.reduce((sum, column) => sum + widthOf(column) + GAP, -GAP)
  const optional = columns.filter(({ leaves }) => leaves).sort((a, b) => Number(a.leaves) - Number(b.leaves))
  for (const leaving of optional)
    if (total(leastOf) > room) columns = columns.filter((column) => column !== leaving)

  for (let excess = total(({ width }) => width) - room; excess > 0; excess--) {
    // The widest column that can spare room gives way. On a very narrow terminal none can, and any has to.
    const sparing = columns.filter((column) => column.width > leastOf(column))
    const widest = (sparing.length > 0 ? sparing : columns).reduce((a, b) => (b.width > a.width ? b : a))
    widest.width = Math.max(1, widest.width - 1)
  }
  return columns
}
