/** What the rest of a home says about one of its logs. */
import { existsSync, globSync, readFileSync, statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { dirname, isAbsolute, join } from 'node:path'
import { type WholeLimits, readEveryRow, readLog } from '../../log/codec/read.ts'
import type { SessionEvent } from '../../log/events.ts'
import { type JsonObject, members } from '../../log/json.ts'
import { filesIn } from '../../log/store/home.ts'
import { folderOfId } from '../../log/store/names.ts'
import type { Surroundings, WholeLog } from '../../repair/harm.ts'
import { forgottenIn } from '../../repair/harms/forgotten-subagent.ts'
import { mayHaveLostSeed, withSeed } from '../../repair/harms/lost-seed.ts'
import { hasImage } from './images.ts'
import type { LocatedLog } from './locate.ts'
import { whyUnreadable } from '../verify/verdict.ts'

export function surroundingsOf({ session }: LocatedLog): Surroundings {
  const home = session?.home
  if (home === undefined) return {}
  const isLegacy = (id: string): boolean => existsSync(join(home, '.agent-presets', folderOfId(id)))
  let state: ReturnType<Required<Surroundings>['preset']>
  let asked: string | undefined
  return {
    hasImage: (attachmentId) => hasImage(home, attachmentId),
    isGone: (path) => isAbsolute(path) && !existsSync(path),
    preset(id) {
      if (id !== asked) state = declares(home, id) ? 'declared' : isLegacy(id) ? 'legacy' : 'absent'
      asked = id
      return state
    },
  }
}

/**
 * Whether anything in the home declares this agent preset. That can be a patch of the home or of a profile, or a
 * plugin's patch or code. In doubt the answer is yes, also for a file that cannot be read, because a repair removes a
 * preset that looks lost.
 */
function declares(home: string, id: string): boolean {
  const names = (file: string): boolean => {
    const values = readFileSync(file, 'utf8').matchAll(/(?:\bid["']?\s*:\s*["']?|["'`])([^\s"'`,}]+)/gi)
    return [...values].some(([, value]) => value === id)
  }
  try {
    const plugins = globSync('profiles/*/package.json', { cwd: home }).flatMap((manifest) => {
      const { dependencies } = members(JSON.parse(readFileSync(join(home, manifest), 'utf8')))
      return Object.keys(members(dependencies)).map((name) =>
        join(home, dirname(manifest), 'node_modules', name),
      )
    })
    const find = (patterns: string[], cwd: string): string[] =>
      globSync(patterns, { cwd, withFileTypes: true, exclude: ({ name }) => name === 'node_modules' })
        .filter((entry) => !entry.isDirectory())
        .map(({ parentPath, name }) => join(parentPath, name))
    return [
      ...find(['cordis*.{yml,yaml}', 'profiles/*/cordis*.{yml,yaml}'], home),
      ...plugins.flatMap((plugin) => find(['**/*.{yml,yaml,js,mjs,cjs}'], plugin)),
    ].some(names)
  } catch {
    return true
  }
}

/** The descriptors of the subagents that these events list as unknown. A subagent's folder lies beside its parent's. */
export async function forgottenSubagents(
  { session }: LocatedLog,
  events: readonly SessionEvent[],
): Promise<Map<string, JsonObject>> {
  const descriptors = new Map<string, JsonObject>()
  if (session?.root === undefined) return descriptors
  for (const id of events.flatMap((event) => forgottenIn(event) ?? [])) {
    // A subagent that began as a fork holds its parent's descriptor before its own.
    const keep = ({ type, data }: SessionEvent): unknown =>
      type === 'subagent/descriptor' && descriptors.set(id, members(data))
    try {
      const [child] = filesIn(join(dirname(session.folder), folderOfId(id))).generations
      if (child && statSync(child.file).isFile()) await readLog(child.file, () => keep, { unpack: false })
    } catch (error) {
      // The subagent's own verdict says why it cannot be read.
      whyUnreadable(error)
    }
  }
  return descriptors
}

/**
 * For a fork that may have lost its seed, the events of its parent. An upgrade renumbers events, so they come from the
 * parent's generation of the fork's own format. `seen` ends a line of parents that runs in a circle.
 */
export async function parentEvents(
  log: LocatedLog,
  fork: WholeLog,
  limits: WholeLimits,
  seen: readonly string[] = [],
): Promise<readonly SessionEvent[] | undefined> {
  const { parentSession = '', version } = fork.header
  if (log.session?.root === undefined || !mayHaveLostSeed(fork) || seen.includes(parentSession))
    return undefined
  try {
    const { generations } = filesIn(join(dirname(log.session.folder), folderOfId(parentSession)))
    const file = generations.find((generation) => generation.version === version)?.file
    if (file === undefined || !statSync(file).isFile()) return undefined
    const parent = await readEveryRow(await readFile(file), limits)
    // The parent may be a fork with the same harm.
    const older = await parentEvents(log, parent, limits, [...seen, parentSession])
    return (older && withSeed(parent, older)) ?? parent.events
  } catch (error) {
    // The parent's own verdict says why it cannot be read.
    whyUnreadable(error)
    return undefined
  }
}
