import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PROJECT } from './programs.ts'

/** Every fenced block of one language in the manual. */
export function codeBlocks(language: string) {
  const fence = new RegExp(`^ *\`\`\`${language}\\n([^]*?)^ *\`\`\`$`, 'gm')
  return globSync(['README*.md', 'docs/*.md'], { cwd: PROJECT })
    .sort()
    .flatMap((page) =>
      [...readFileSync(join(PROJECT, page), 'utf8').matchAll(fence)].map(([, code]) => ({ page, code })),
    )
}

/** The one command that starts like this, wherever the manual gives it. */
export function commandLine(start: string): string {
  const lines = codeBlocks('sh').flatMap(({ code }) => code.split('\n'))
  const found = new Set(lines.filter((line) => line.startsWith(start)))
  if (found.size !== 1)
    throw new Error(`The manual has ${found.size} ways to "${start}": ${[...found].join('; ')}`)
  return [...found][0]
}
