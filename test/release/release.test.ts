import { existsSync, readFileSync } from 'node:fs'
import { appendFile, cp, mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { Dsh } from '../support/dsh/dsh.ts'
import { DSH_ENV, PROJECT, addPlugin, dshPlugin, run } from '../support/dsh/install.ts'
import { dshScript } from '../support/dsh/runtime.ts'
import { PATH } from '../support/programs.ts'
import { SAVED } from '../support/replies.ts'
import { codeBlocks, commandLine, furnish } from '../support/manual.ts'
import { BUILD_TIMEOUT, newProject, useRelease } from './stranger.ts'

const release = useRelease()
const ENTRIES = {
  log: 'readLog',
  'surface-fold': 'loadLog',
  recall: 'planRecall',
  offline: 'verifyLog',
  builders: 'appendTo',
  testing: 'story',
}

async function expectCommandAndTypes(cwd: string) {
  const replay = await run('npx', ['--no', 'dsh-recall', 'replay', '3b66', '--json'], await furnish(cwd))
  expect(JSON.parse(replay)).toMatchObject({ format: 4, recalls: [] })
  expect(existsSync(join(cwd, 'node_modules/@deepseek-ai/dsh-brand'))).toBe(false)

  // Each misuse must be a type error, which it is not if an entry has no types.
  const uses = Object.entries(ENTRIES).map(
    ([entry, name]) =>
      `import { ${name} } from 'dsh-recall-kit/${entry}'\n// @ts-expect-error\nconsole.log(typeof ${name}, ${name}.nothing)`,
  )
  await writeFile(join(cwd, 'uses.ts'), uses.join('\n'))
  const types = ['--typeRoots', join(PROJECT, 'node_modules/@types'), '--types', 'node']
  await run('tsc', ['uses.ts', '--noEmit', '--strict', '--module', 'nodenext', ...types], { cwd })
  expect(await run('node', ['uses.ts'], { cwd })).toBe('function undefined\n'.repeat(uses.length))
}

/** Runs a line in a shell whose `dsh` is that of the desktop app, which differs only in that it may change that profile. */
async function typeIn({ home }: Dsh, line: string, cwd = release.folder) {
  const bin = join(release.folder, 'bin')
  const dsh = `import(${JSON.stringify(await dshScript())}).then(({ runCli }) => runCli({ manageDesktopProfile: true }))`
  await mkdir(bin, { recursive: true })
  await writeFile(join(bin, 'dsh'), `#!${process.execPath}\n${dsh}`, { mode: 0o755 })
  return run('sh', ['-ec', line], { cwd, env: { ...DSH_ENV, DSH_HOME: home, PATH: `${bin}:${PATH}` } })
}

async function expectRecallThatOutlivesRemoval(install: (dsh: Dsh) => Promise<unknown>) {
  const dsh = new Dsh({ beforeBoot: install })
  onTestFinished(() => dsh.dispose())
  await dsh.start()
  expect(await (await dsh.fetch('/')).text()).toContain('dsh-recall-kit/client.js')
  const chat = await dsh.conversation('apple', 'banana', 'cherry')
  expect(await chat.recall('cherry')).toMatchObject(SAVED)

  await dsh.stop()
  await typeIn(dsh, commandLine('dsh plugin --profile web remove'))
  await dsh.start()
  expect((await chat.say('damson')).prompts).toEqual(['apple', 'banana', 'damson'])
  await chat.compact()
}

describe('the tarball', { timeout: BUILD_TIMEOUT }, () => {
  test('is built with no warning', () => {
    expect(release.printed).toBe(`${release.tarball}\n`)
  })

  test('holds only what users need, and publint has nothing to say', async () => {
    const names = (await run('tar', ['-tzf', release.tarball])).trim().split('\n')
    const isBuilt = (name) => /^package\/dist\/[\w-]+\.(?:js|d\.ts)$/.test(name)
    const isManual = (name) => /^package\/(?:docs\/.*\.(?:md|png)|examples\/.*\.mjs)$/.test(name)
    expect(names.filter((name) => !isBuilt(name) && !isManual(name)).sort()).toEqual(
      [
        'CHANGELOG.md',
        'LICENSE',
        'README.md',
        'README.zh.md',
        'cordis.patch.yml',
        'icon.svg',
        'locale/en.json',
        'locale/zh.json',
        'package.json',
        'screenshots.json',
      ].map((name) => `package/${name}`),
    )
    expect(await run('publint', ['run', release.tarball, '--strict', '--level', 'warning'])).toContain(
      'All good',
    )
  })

  test('holds every file that its READMEs and its list of screenshots name', async () => {
    const names = (await run('tar', ['-tzf', release.tarball])).split('\n')
    const text = ['README.md', 'README.zh.md'].map((name) => readFileSync(join(PROJECT, name), 'utf8')).join()
    const links = Array.from(text.matchAll(/(?:\]\(|src=")(?!https?:)([^)"#]+)/g), ([, path]) => path)
    links.push(...JSON.parse(readFileSync(join(PROJECT, 'screenshots.json'), 'utf8')))
    expect(links).toContain('docs/install.md')
    expect(links.filter((path) => !names.includes(`package/${path}`))).toEqual([])
  })

  test('installs with npm and with DSH with no script and no warning', async () => {
    const [prefix, home] = [join(release.folder, 'quiet'), join(release.folder, 'quiet-home')]
    const line = `npm install --global --prefix ${prefix} ${release.tarball} 2>&1
      dsh plugin --profile web add ${release.tarball} 2>&1`
    expect(await typeIn({ home }, line)).not.toMatch(/warn|script|deprecated/i)
  })

  test("gives npm the command and each typed entry, and the manual's examples run", async () => {
    const cwd = await newProject(join(release.folder, 'from-tarball'), release.tarball)
    await expectCommandAndTypes(cwd)

    const programs = codeBlocks('js')
    const commands = codeBlocks('sh').filter(({ code }) => code.startsWith('dsh-recall '))
    expect(Math.min(programs.length, commands.length)).toBeGreaterThan(2)
    for (const { code } of programs)
      await run('node', ['--input-type=module', '--eval', code], await furnish(cwd))
    for (const { code } of commands)
      await run('npx', ['--no', '--call', `set -e\n${code}`], await furnish(cwd))

    await cp(join(PROJECT, 'examples/forget'), cwd, { recursive: true })
    await run('node', ['test.mjs'], { cwd })

    await cp(join(PROJECT, 'examples/testing-kit.mjs'), join(cwd, 'example.mjs'))
    const { code: printed } = codeBlocks('text').find(({ code }) => code.startsWith('BrokenLaw'))
    await expect(run('node', ['example.mjs'], { cwd })).rejects.toThrow(printed)
  })
})

describe('a fresh clone', { timeout: BUILD_TIMEOUT }, () => {
  const cwd = () => join(release.folder, '我的 clone')
  beforeAll(() => run('git', ['clone', release.clone, cwd()]))

  test("updates one profile and installs into two more with the manual's command, and is not needed afterwards", () =>
    expectRecallThatOutlivesRemoval(async (dsh) => {
      const profile = (name) => join(dsh.home, 'profiles', name)
      await dshPlugin(dsh.home, ['install'])
      // The desktop app makes its profile on its first start.
      await cp(profile('web'), profile('desktop'), { recursive: true })
      await addPlugin(dsh.home, release.tarball)

      await appendFile(join(cwd(), 'src/plugin/host/index.ts'), 'export const rebuilt = true\n')
      await typeIn(dsh, `${commandLine('npm run install-plugin')} desktop headless`, cwd())
      for (const name of ['web', 'desktop', 'headless']) {
        const read = (file) => readFileSync(join(profile(name), file), 'utf8')
        expect(read(`node_modules/${manifest.name}/dist/index.js`)).toContain('rebuilt = true')
        expect(JSON.parse(read('package.json')).dsh.profile.bundles).toContain(manifest.name)
        expect(read('package.json')).not.toContain('clone')
      }
      expect(await run('git', ['diff', '--name-only'], { cwd: cwd() })).toBe('src/plugin/host/index.ts\n')
    }))

  test("gives the command to the whole system with the manual's command", async () => {
    const prefix = join(release.folder, 'global')
    await run('sh', ['-ec', commandLine('npm run install-command')], {
      cwd: cwd(),
      env: { npm_config_prefix: prefix },
    })
    expect(await run(join(prefix, 'bin/dsh-recall'), ['--version'])).toBe(`${manifest.version}\n`)
  })
})

describe('a git URL', { timeout: BUILD_TIMEOUT }, () => {
  test('gives DSH a working recall, once the build is allowed as the manual says', () =>
    expectRecallThatOutlivesRemoval(async ({ home }) => {
      const refusal = await addPlugin(home, release.gitUrl).catch(({ message }) => message)
      const [key] = /dsh-recall-kit@git\+\S+#[\da-f]+/.exec(refusal)
      await appendFile(join(home, 'profiles/web/pnpm-workspace.yaml'), `\nallowBuilds:\n  '${key}': true\n`)
      await addPlugin(home, release.gitUrl)
    }))

  test('gives npm the command and each typed entry', async () => {
    await expectCommandAndTypes(await newProject(join(release.folder, 'from-git'), release.gitUrl))
  })
})
