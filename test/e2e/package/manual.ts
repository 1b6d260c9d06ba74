import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PROJECT } from '../../support/dsh/install.ts'

/** Every fenced block of one language in the manual. */
export function codeBlocks(language: string) {
  const fence = new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, 'gm')
  return globSync(['README*.md', 'docs/*.md'], { cwd: PROJECT })
    .sort()
    .flatMap((page) =>
      [...readFileSync(join(PROJECT, page), 'utf8').matchAll(fence)].map(([, code]) => ({ page, code })),
    )
}
