import type { StoredLog } from './logs.ts'
import type { Cost } from './measure.ts'

export const whole = (value: number) => Math.round(value).toLocaleString('en')
export const times = (ratio: number) => `${ratio.toFixed(2)}×`
export const cost = ({ ms, peakMib }: Cost) => `${whole(ms)} ms, ${whole(peakMib)} MiB`
export const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`
export const size = ({ storedBytes, plainBytes }: StoredLog) =>
  `${megabytes(storedBytes)}, ${megabytes(plainBytes)} plain`

export const heading = (title: string) => console.log(`\n## ${title}`)

/** Prints the head of a Markdown table, and gives a function that prints a row. */
export function table(...columns: string[]): (...cells: string[]) => void {
  const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`)
  console.log()
  row(...columns)
  row(...columns.map(() => '---'))
  return row
}
