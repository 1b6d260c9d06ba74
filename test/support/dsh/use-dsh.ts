import { afterAll, beforeAll } from 'vitest'
import { Dsh, type DshOptions } from './dsh.ts'
import { prepare } from './install.ts'

export const prepared = await prepare()

/** One DSH with the packed plugin, shared by the tests of this file or `describe`. Give each test its own session. */
export function useDsh(options: DshOptions = {}) {
  const dsh = new Dsh({ template: prepared.template, ...options })
  beforeAll(() => dsh.start())
  afterAll(() => dsh.dispose())
  return dsh
}
