/** DSH 0.2's own `read`, `write` and `edit` on a scratch folder, and the log that their calls would leave. */
import { execFileSync } from 'node:child_process'
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { Story, story } from '../../src/testing/story.ts'
import { importDsh } from './dsh/judge.ts'

const { Context } = await importDsh('cordis')
const { LocalFileSystem } = await importDsh('dsh-fs-local')
const toolFs = await importDsh('dsh-tool-fs')

const host = new Context()
await host.plugin(LocalFileSystem, {})
const tools = new Map()
toolFs.apply(
  {
    fs: host.fs,
    tools: { register: (tool) => tools.set(tool.name, tool) },
    workingDirectory: { ensure: ({ folder }) => folder },
    systemPrompt: { section() {}, getSectionOrder() {} },
    waterfall() {},
    emit() {},
    inject() {},
  },
  toolFs.Config({}),
)

/** A project, in which an agent and a person take turns. Remove it when done. */
export class Project {
  readonly top = realpathSync(mkdtempSync(join(tmpdir(), 'dsh-recall-project-')))
  readonly folder: string

  /** With `below`, the session's folder is that one inside a Git repository. */
  constructor(
    files: Record<string, string | Uint8Array> = {},
    { below = undefined as string | undefined } = {},
  ) {
    this.folder = join(this.top, below ?? '')
    mkdirSync(this.folder, { recursive: true })
    if (below !== undefined) execFileSync('git', ['init', '-q', '--template='], { cwd: this.top })
    for (const [path, text] of Object.entries(files)) this.save(path, text)
  }

  save(path: string, text: string | Uint8Array) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true })
    writeFileSync(join(this.folder, path), text)
  }

  text = (path: string) => readFileSync(join(this.folder, path), 'utf8')

  get files(): Record<string, string> {
    const paths = readdirSync(this.folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.folder, join(entry.parentPath, entry.name)))
      .filter((path) => !path.startsWith('.git/'))
    return Object.fromEntries(paths.map((path) => [path, this.text(path)]))
  }

  /** Runs one of DSH's tools, and gives the call as `tell` takes it. */
  async call(name: string, input: object) {
    const { execute, output } = tools.get(name)
    try {
      const value = await execute(input, { agent: this })
      return {
        name,
        input,
        output: output.render(input, value)[0].text,
        meta: output.presentationMeta(input, value),
      }
    } catch (error) {
      if (!error.code?.startsWith('FS_')) throw error
      return { name, input, output: error.message, isError: true }
    }
  }

  read = (file_path: string) => this.call('read', { file_path })
  write = (file_path: string, content: string) => this.call('write', { file_path, content })
  edit = (file_path: string, old_string: string, new_string: string, replace_all = false) =>
    this.call('edit', { file_path, old_string, new_string, replace_all })

  /** `git apply -R`, with none of this machine's settings. */
  takeBack(patch: string, settings: string[] = []) {
    const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' }
    execFileSync('git', [...settings, 'apply', '-R'], { cwd: this.folder, input: patch, env, stdio: 'pipe' })
  }

  /** A session in this folder, with a turn for each prompt and its calls. */
  tell(turns: Record<string, object[]>, { version = 4, ...options } = {}): Story {
    const told = story(version, { cwd: this.folder, ...options })
    for (const [prompt, calls] of Object.entries(turns)) told.turn(prompt, { tools: calls })
    const metas = Object.values(turns).flatMap((calls) => calls.map(({ meta }) => meta))
    const events = told.events.map((event) => {
      const meta = event.type === 'tool/result' && metas.shift()
      return meta ? { ...event, data: { ...event.data, meta } } : event
    })
    return new Story(told.header, events)
  }

  remove() {
    rmSync(this.top, { recursive: true })
  }
}
