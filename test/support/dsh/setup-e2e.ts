/** The vitest global setup of the suite that starts real DSH. */
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { prepare } from './install.ts'

export async function setup(project) {
  const folder = await mkdtemp(join(tmpdir(), 'dsh-recall-pack-'))
  const teardown = () => rm(folder, { recursive: true, force: true })
  try {
    project.provide('prepared', await prepare(folder))
  } catch (error) {
    await teardown()
    throw error
  }
  return teardown
}
