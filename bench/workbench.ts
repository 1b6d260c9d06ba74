/** The built programs and the logs that the benchmarks share, all in one folder. */
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { build } from 'tsup'
import { PROJECT, run } from '../test/support/programs.ts'
import { type LogSpec, type StoredLog, idOf } from './logs.ts'
import { type Run, measure } from './measure.ts'

export interface Settings {
  readonly rounds: number
  /** Logs that are in this folder already are used again. */
  readonly logs: string
  /** The commit to compare with. */
  readonly against: string
  /** Multiplies the sizes of the growth benchmark. */
  readonly scale: number
  /** The shapes of the growth benchmark, or the homes; all by default. */
  readonly shapes?: readonly string[]
}

export class Workbench {
  readonly folder: string
  readonly settings: Settings

  constructor(folder: string, settings: Settings) {
    this.folder = folder
    this.settings = settings
  }

  /** The rivals are bundled too, so that they do not pay for stripping types. */
  async build(): Promise<void> {
    symlinkSync(join(PROJECT, 'node_modules'), join(this.folder, 'node_modules'))
    writeFileSync(join(this.folder, 'package.json'), '{"type":"module"}')
    await run('tsup', ['--no-dts', '--out-dir', join(this.folder, 'dist')])
    await build({
      config: false,
      silent: true,
      entry: ['floor', 'dsh'].map((name) => join(PROJECT, `bench/rivals/${name}.ts`)),
      format: 'esm',
      target: 'node22',
      splitting: false,
      removeNodeProtocol: false,
      // That is how the tests' helpers find the project, and the DSH that is installed in it.
      define: { 'import.meta.dirname': JSON.stringify(join(PROJECT, 'test/support')) },
      outDir: join(this.folder, 'rivals'),
    })
  }

  /** Gives the command as it was at that commit. It uses today's dependencies. */
  async buildCommit(commit: string): Promise<string> {
    const cwd = join(this.folder, 'commit')
    mkdirSync(cwd)
    await run('git', ['archive', '--output', `${cwd}.tar`, commit])
    await run('tar', ['-xf', `${cwd}.tar`], { cwd })
    await run('tsup', ['--no-dts'], { cwd })
    return join(cwd, 'dist/cli.js')
  }

  /** Each alone in a home. Those that are missing are made, on all cores. */
  async logs(specs: readonly LogSpec[]): Promise<StoredLog[]> {
    const recordOf = (spec: LogSpec) => join(this.settings.logs, `${idOf(spec)}.json`)
    const missing = specs.filter((spec) => !existsSync(recordOf(spec))).values()
    const make = async () => {
      for (const spec of missing) {
        const args = ['bench/make-log.ts', join(this.settings.logs, idOf(spec)), JSON.stringify(spec)]
        writeFileSync(recordOf(spec), await run(process.execPath, ['--max-old-space-size=8192', ...args]))
      }
    }
    mkdirSync(this.settings.logs, { recursive: true })
    await Promise.all(Array.from({ length: availableParallelism() }, make))
    return specs.map((spec) => JSON.parse(readFileSync(recordOf(spec), 'utf8')))
  }

  ours(
    args: readonly string[],
    { cli = join(this.folder, 'dist/cli.js'), ...options }: Run & { cli?: string } = {},
  ) {
    return this.#program('ours', [cli, ...args], options)
  }

  /** `file` may also be a folder of logs. */
  floor({ file }: Pick<StoredLog, 'file'>) {
    return this.#program('floor', [join(this.folder, 'rivals/floor.js'), file])
  }

  /** DSH appends as it resumes, so it gets a copy. */
  dsh({ home, id }: StoredLog) {
    const root = join(this.folder, 'sessions')
    cpSync(join(home, 'sessions'), root, { recursive: true })
    return this.#program('dsh', [join(this.folder, 'rivals/dsh.js'), root, id])
  }

  /** The file with what that program printed when it last ran. */
  outputOf(name: 'ours' | 'dsh' | 'floor'): string {
    return join(this.folder, `${name}.out`)
  }

  #program(name: 'ours' | 'dsh' | 'floor', args: readonly string[], options?: Run) {
    return () => measure(args, this.outputOf(name), options)
  }
}
