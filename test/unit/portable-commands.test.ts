/** A command that we show must work as typed in bash, in PowerShell 5.1 and in cmd, or have a twin for PowerShell. */
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { dshRecall } from '../support/cli.ts'
import { codeBlocks } from '../support/manual.ts'
import { PROJECT } from '../support/programs.ts'

/** These pages give commands that run the suites, which need Linux. */
const FOR_LINUX = new Set(['docs/figures.md', 'docs/contributing.md'])
const COMMAND = /^(?:dsh-recall|dsh|npm|npx|node|git) /

/** Each is judged with the text in double quotes taken out, but for the first. */
const TRAPS = [
  [/[$`%]|\\"/, 'the shells expand or escape this differently'],
  [/&|\|\||;/, 'no one way of joining commands works in all three'],
  [/[<>|]/, 'PowerShell 5.1 has no <, and re-encodes what goes through > and |'],
  [/'/, 'cmd has no single quotes'],
  [/(?:^|\s)#/, 'cmd has no comments of this kind'],
  [/\\/, 'bash drops a backslash outside quotes'],
  [/[(){}*,]|(?:^|\s)[@~]/, 'this needs double quotes in bash or PowerShell'],
  [/^\w+=/, 'only bash sets a variable for one command'],
  [/^npm .* -- /, 'PowerShell swallows the -- before npm sees it'],
] as const

function trapsIn(line: string) {
  const unquoted = line.replace(/"[^"]*"/g, 'text')
  return TRAPS.filter(([trap], index) => trap.test(index === 0 ? line : unquoted)).map(([, why]) => why)
}

const faultsIn = (lines) =>
  lines.flatMap(([place, line]) => trapsIn(line).map((why) => `${place}: ${line}: ${why}`))

test.for([
  'npm ci && npm test',
  'dsh plugin add "$(npm run -s tarball)"',
  'dsh-recall erase < key.txt',
  'dsh-recall replay 3b66 > request.json',
  "dsh-recall search 'two words'",
  'dsh-recall list # all of them',
  'dsh-recall relocate --from E:\\work',
  'SEED=1 npm test',
])('%s is not portable', (line) => {
  expect(trapsIn(line)).not.toEqual([])
})

test("the manual's commands are portable, in blocks, after a prompt and within a sentence", () => {
  const inBlocks = codeBlocks('sh').flatMap(({ page, code }) =>
    code
      .trim()
      .split('\n')
      .map((line) => [page, line.trim()]),
  )
  const elsewhere = globSync(['README*.md', 'docs/*.md'], { cwd: PROJECT }).flatMap((page) =>
    [...readFileSync(join(PROJECT, page), 'utf8').matchAll(/^ *\$ (.*)|`([^`\n]+)`/gm)]
      .map(([, typed, quoted]) => [page, typed ?? quoted])
      .filter(([, line]) => COMMAND.test(line)),
  )
  expect(Math.min(inBlocks.length, elsewhere.length)).toBeGreaterThan(10)
  expect(faultsIn([...inBlocks, ...elsewhere].filter(([page]) => !FOR_LINUX.has(page)))).toEqual([])
})

test('a block for bash alone has a twin for PowerShell', () => {
  const pagesOf = (language) => codeBlocks(language).flatMap(({ page }) => (FOR_LINUX.has(page) ? [] : page))
  expect(pagesOf('bash')).toContain('docs/http-api.md')
  expect(pagesOf('powershell')).toEqual(pagesOf('bash'))
})

test("the examples in the command's help are portable", async () => {
  const names = [...(await dshRecall(['--help'])).stdout.matchAll(/^ {2}([\w-]+) \[options]/gm)]
  const examples = []
  for (const [, name] of names)
    for (const [, line] of (await dshRecall(['help', name])).stdout.matchAll(/^ {2}(dsh-recall .*)/gm))
      examples.push([name, line])
  expect(examples.length).toBeGreaterThan(names.length)
  expect(faultsIn(examples)).toEqual([])
})

test("the package's scripts, which cmd runs on Windows, have no single quotes and set no variable", () => {
  expect(Object.values(manifest.scripts).filter((script) => /'|\$|(?:^|&& )\w+=/.test(script))).toEqual([])
})
