import { useMemo, type ReactNode } from 'react'
import { DiffBlock } from '../../dsh/components.tsx'
import { codeLabels } from '../../dsh/markdown.tsx'
import type { Kit } from '../../state/kit.ts'

/** A longer diff shows its start and its end until it is expanded. */
const LINES_IN_VIEW = 24

export interface TextChange {
  readonly oldText: string | null
  readonly newText: string
}

/** Changed lines as DSH draws those of its own file tools. */
export function Diff({
  kit,
  path,
  hunks,
}: {
  kit: Kit
  path: string
  hunks: readonly TextChange[]
}): ReactNode {
  const { t, text } = kit
  const diffs = useMemo(
    () =>
      hunks.map(({ oldText, newText }) => ({
        path,
        oldText: oldText && text.masked(oldText),
        newText: text.masked(newText),
      })),
    [path, hunks, text],
  )
  const { copyLabel: copy, copiedLabel: copied, toolbarLabels } = codeLabels(t)
  const expand = (count: number): string => t('diff.expand', { count })
  const collapse = t('diff.collapse')
  const labels = {
    ...toolbarLabels,
    copy,
    copied,
    expand,
    expandAria: expand,
    collapse,
    collapseAria: collapse,
    // Before 0.2, a line under the diff counts its files.
    files: () => t('changes.files.one'),
  }
  return <DiffBlock className="dsh-recall-diff" diffs={diffs} labels={labels} maxLines={LINES_IN_VIEW} />
}

/** The hunks of a unified diff, and how many lines it adds and removes. */
export function parseDiff(diff: string): { hunks: TextChange[]; added: number; removed: number } {
  const bodies = diff
    .split(/^@@.*\n/m)
    .slice(1)
    .map((body) => body.split(/\r?\n/))
  const side = (lines: string[], mark: string): string =>
    lines.flatMap((line) => (line[0] === ' ' || line[0] === mark ? `${line.slice(1)}\n` : [])).join('')
  const count = (mark: string): number => bodies.flat().filter((line) => line[0] === mark).length
  return {
    hunks: bodies.map((lines) => ({ oldText: side(lines, '-') || null, newText: side(lines, '+') })),
    added: count('+'),
    removed: count('-'),
  }
}
