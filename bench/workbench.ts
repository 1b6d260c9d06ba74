/** The built programs and the logs that the benchmarks share, all in one folder. */
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { PINNED_DSH, PROJECT, type Prepared, prepare, run } from '../test/support/dsh/install.ts'
import { type LogSpec, type StoredLog, writeLog } from './logs.ts'
import { type Cost, measure } from './measure.ts'

export class Workbench {
  readonly rounds: number
  prepared: Prepared
  readonly #folder: string
  readonly #logs: string

  /** Logs that are in `logs` already are used again. */
  constructor(folder: string, logs: string, rounds: number) {
    this.#folder = folder
    this.#logs = logs
    this.rounds = rounds
  }

  /** The rivals are bundled too, so that none pays for stripping types. */
  async build(): Promise<void> {
    this.prepared = await prepare(this.#folder)
    symlinkSync(join(PROJECT, 'node_modules'), join(this.#folder, 'node_modules'))
    const rivals = ['floor', 'home-floor', 'dsh'].map((name) => `bench/rivals/${name}.ts`)
    await run('tsup', [
      ...rivals,
      '--no-config',
      '--format=esm',
      '--target=node22',
      '--out-dir',
      join(this.prepared.packageFolder, 'rivals'),
    ])
  }

  /** A log, alone in a home or with the others of that `homeName`. */
  log(spec: LogSpec, homeName = spec.id): StoredLog {
    const record = join(this.#logs, `${spec.id}.json`)
    mkdirSync(this.#logs, { recursive: true })
    if (!existsSync(record)) writeFileSync(record, JSON.stringify(writeLog(join(this.#logs, homeName), spec)))
    return JSON.parse(readFileSync(record, 'utf8'))
  }

  ours(...args: string[]): () => Cost {
    return this.#program('ours', 'dist/cli.js', ...args)
  }

  floor({ file }: StoredLog): () => Cost {
    return this.#program('floor', 'rivals/floor.js', file)
  }

  homeFloor(home: string): () => Cost {
    return this.#program('floor', 'rivals/home-floor.js', home)
  }

  dsh({ home, id }: StoredLog): () => Cost {
    return this.#program('dsh', 'rivals/dsh.js', PINNED_DSH, join(home, 'sessions'), id)
  }

  /** What that program printed when it last ran. */
  output(name: 'ours' | 'dsh') {
    return JSON.parse(readFileSync(join(this.#folder, name), 'utf8'))
  }

  #program(name: string, script: string, ...args: string[]): () => Cost {
    return () => measure([join(this.prepared.packageFolder, script), ...args], join(this.#folder, name))
  }
}
