/** The built programs and the logs that the benchmarks share, all in one folder. */
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { PROJECT, run } from '../test/support/programs.ts'
import type { LogSpec, StoredLog } from './logs.ts'
import { type Cost, measure } from './measure.ts'

export interface Settings {
  readonly rounds: number
  /** Logs that are in this folder already are used again. */
  readonly logs: string
  /** The `dist/cli.js` of another build, to measure instead of today's. */
  readonly cli?: string
  /** Multiplies the sizes of the growth benchmark. */
  readonly scale: number
}

export class Workbench {
  readonly folder: string
  readonly settings: Settings

  constructor(folder: string, settings: Settings) {
    this.folder = folder
    this.settings = settings
  }

  /** The floors are bundled too, so that they do not pay for stripping types. */
  async build(): Promise<void> {
    symlinkSync(join(PROJECT, 'node_modules'), join(this.folder, 'node_modules'))
    writeFileSync(join(this.folder, 'package.json'), '{"type":"module"}')
    await run('tsup', ['--no-dts', '--out-dir', join(this.folder, 'dist')])
    const floors = ['bench/rivals/floor.ts', 'bench/rivals/home-floor.ts']
    const options = [
      '--no-config',
      '--format=esm',
      '--target=node22',
      '--out-dir',
      join(this.folder, 'rivals'),
    ]
    await run('tsup', [...floors, ...options])
  }

  /** Each alone in a home. Those that are missing are made, on all cores. */
  async logs(specs: readonly LogSpec[]): Promise<StoredLog[]> {
    const recordOf = ({ id }: LogSpec) => join(this.settings.logs, `${id}.json`)
    const missing = specs.filter((spec) => !existsSync(recordOf(spec))).values()
    const make = async () => {
      for (const spec of missing) {
        const args = ['bench/make-log.ts', join(this.settings.logs, spec.id), JSON.stringify(spec)]
        writeFileSync(recordOf(spec), await run(process.execPath, ['--max-old-space-size=8192', ...args]))
      }
    }
    mkdirSync(this.settings.logs, { recursive: true })
    await Promise.all(Array.from({ length: availableParallelism() }, make))
    return specs.map((spec) => JSON.parse(readFileSync(recordOf(spec), 'utf8')))
  }

  ours(args: readonly string[], input?: string): () => Cost {
    return this.#program('ours', [this.settings.cli ?? join(this.folder, 'dist/cli.js'), ...args], input)
  }

  floor({ file }: StoredLog): () => Cost {
    return this.#program('floor', [join(this.folder, 'rivals/floor.js'), file])
  }

  homeFloor(home: string): () => Cost {
    return this.#program('floor', [join(this.folder, 'rivals/home-floor.js'), home])
  }

  /** DSH appends as it resumes, so it gets a copy. */
  dsh({ home, id }: StoredLog): () => Cost {
    const root = join(this.folder, 'sessions')
    cpSync(join(home, 'sessions'), root, { recursive: true })
    return this.#program('dsh', [join(PROJECT, 'bench/rivals/dsh.ts'), root, id])
  }

  /** The file with what that program printed when it last ran. */
  outputOf(name: 'ours' | 'dsh' | 'floor'): string {
    return join(this.folder, `${name}.out`)
  }

  #program(name: 'ours' | 'dsh' | 'floor', args: readonly string[], input?: string): () => Cost {
    return () => measure(args, this.outputOf(name), input)
  }
}
