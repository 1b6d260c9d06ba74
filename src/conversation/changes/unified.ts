/** Diffs in the form that git reads. */
import { type StructuredPatchHunk, formatPatch, structuredPatch } from 'diff'
import { CONTEXT_LINES, type Hunk, MOST_CHANGED_LINES, splicesBetween, withoutReturn } from './splices.ts'

/** One file's part of a patch. A side is null if there is no such file. */
export function unifiedDiff(path: string, before: string | null, after: string | null): string {
  return formatPatch({
    isGit: true,
    isCreate: before === null,
    isDelete: after === null,
    oldFileName: before === null ? '/dev/null' : `a/${path}`,
    newFileName: after === null ? '/dev/null' : `b/${path}`,
    oldHeader: undefined,
    newHeader: undefined,
    hunks: hunksBetween(before ?? '', after ?? ''),
  })
}

function hunksBetween(before: string, after: string): StructuredPatchHunk[] {
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_CHANGED_LINES }
  const hunks = structuredPatch('', '', before, after, '', '', options)?.hunks
  if (hunks) return hunks
  // All old lines go and all new ones come. A diff with one empty side is quick however long the other is.
  const [gone] = structuredPatch('', '', before, '').hunks
  const [come] = structuredPatch('', '', '', after).hunks
  const lines = [...(gone?.lines ?? []), ...(come?.lines ?? [])]
  return [{ oldStart: 1, oldLines: gone?.oldLines ?? 0, newStart: 1, newLines: come?.newLines ?? 0, lines }]
}

/** Hunks that have no place in the file as it is now. They have no line numbers, so git refuses them. */
export function unplacedDiff(hunks: readonly Hunk[]): string {
  return hunks
    .flatMap(({ before, after }) => {
      const lines = ['@@ @@']
      const add = (mark: string, part: readonly string[]): void =>
        part.forEach((line) => lines.push(mark + withoutReturn(line)))
      let from = 0
      for (const { at, count, lines: added } of splicesBetween(before, after)) {
        add(' ', before.slice(from, at))
        add('-', before.slice(at, at + count))
        add('+', added)
        from = at + count
      }
      add(' ', before.slice(from))
      return lines
    })
    .map((line) => `${line}\n`)
    .join('')
}
