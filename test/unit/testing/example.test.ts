import { cp, mkdtemp, readFile, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { PROJECT, packPlugin, run } from '../../support/dsh/install.ts'

test("through the built package, the example catches the reference plugin's v4 tombstone as the docs show", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'dsh-recall-example-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  await packPlugin(folder)
  const cwd = join(folder, 'package')
  await symlink(join(PROJECT, 'node_modules'), join(cwd, 'node_modules'), 'junction')
  await cp(join(PROJECT, 'examples/testing-kit.mjs'), join(cwd, 'example.mjs'))

  const docs = await readFile(join(PROJECT, 'docs/testing.md'), 'utf8')
  const [, printed] = /```text\n(BrokenLaw: [^`]*R5 [^`]*)```/.exec(docs)
  await expect(run(process.execPath, ['example.mjs'], { cwd })).rejects.toThrow(printed)
})
