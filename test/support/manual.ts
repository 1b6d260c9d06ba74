import { globSync, readFileSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { encodeLog } from '../../src/log/index.ts'
import { sessionPath } from '../../src/log/store/names.ts'
import { story } from '../../src/testing/index.ts'
import { installDsh } from './dsh/runtime.ts'
import { PROJECT } from './programs.ts'

/** Every fenced block of one language in the manual. */
export function codeBlocks(language: string, folder = PROJECT) {
  const fence = new RegExp(`^ *\`\`\`${language}\\n([^]*?)^ *\`\`\`$`, 'gm')
  return globSync(['README*.md', 'docs/*.md'], { cwd: folder })
    .sort()
    .flatMap((page) =>
      [...readFileSync(join(folder, page), 'utf8').matchAll(fence)].map(([, code]) => ({ page, code })),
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

/** The session that the manual's examples speak of, in a home and as a file in the current folder. */
export async function furnish(cwd: string) {
  const { header, events } = story(4, { id: 'session-3b6674c3' })
    .turn('one')
    .turn('two', { images: 1 })
    .turn('three')
  const env = { DSH_HOME: join(cwd, 'home'), DSH_PACKAGES: await installDsh() }
  const folder = join(env.DSH_HOME, 'sessions', sessionPath(header))
  await rm(env.DSH_HOME, { recursive: true, force: true })
  await mkdir(folder, { recursive: true })
  for (const place of [folder, cwd])
    await writeFile(join(place, 'session.v4.jsonl.zstd'), encodeLog(header, events, 'zstd'))
  return { cwd, env }
}
