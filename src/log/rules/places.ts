/** The rules on names and places (F2 to F4, F9, F11). They hold only for sessions under a root. */
import { existsSync, realpathSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Encoding } from '../codec/container.ts'
import type { SessionHeader } from '../events.ts'
import { type Problem, show } from '../problem.ts'
import type { RootListing, StoredSession } from '../store/home.ts'
import { isOnOtherSystem } from '../store/lock.ts'
import { idOfFolder, sessionPath } from '../store/names.ts'
import { Rule } from './ids.ts'

/** What the rest of a root does to the sessions in it. */
export class RootRules {
  /** Before DSH opens any session it looks over the whole root, so one misplaced file shuts all of them out. */
  readonly shared: readonly Problem[]
  readonly #byFolderName: Map<string, StoredSession[]>

  constructor(listing: RootListing) {
    this.shared = [...checkSuffixes(listing), ...checkMisplaced(listing)]
    this.#byFolderName = Map.groupBy(listing.sessions, ({ folder }) => basename(folder))
  }

  problemsOf(folder: string): Problem[] {
    const copies = this.#byFolderName.get(basename(folder)) ?? []
    if (copies.length < 2) return [...this.shared]
    const folders = copies.map((copy) => copy.folder).join(' and ')
    return [
      ...this.shared,
      error(Rule.uniqueSessionId, `DSH cannot list its sessions while ${folders} have the same id`),
    ]
  }
}

/** A profile may turn compression off, and we cannot see its settings, so the rarer suffix is the wrong one. */
function checkSuffixes({ sessions }: RootListing): Problem[] {
  const { plain = [], zstd = [] } = Object.groupBy(
    sessions.flatMap(({ generations }) => generations),
    ({ encoding }) => encoding,
  )
  const odd = (plain.length <= zstd.length ? plain : zstd).map(({ file }) => file)
  if (odd.length === 0) return []
  return [
    error(
      Rule.oneEncoding,
      `DSH opens no session while plain and compressed logs are mixed; move away ${some(odd)}`,
    ),
  ]
}

function checkMisplaced({ misplaced }: RootListing): Problem[] {
  if (misplaced.length === 0) return []
  return [
    error(
      Rule.inSessionFolder,
      `DSH opens no session while a log lies directly in a project's folder; move away ${some(misplaced)}`,
    ),
  ]
}

/** DSH goes by a log's suffix, where we go by its content. */
export function checkSuffix(named: Encoding, encoding: Encoding): Problem[] {
  if (named === encoding) return []
  return [
    error(
      named === 'zstd' ? Rule.soundFrames : Rule.headerShape,
      `the file is named as a ${named} log, but its content is ${encoding}`,
    ),
  ]
}

/** The header's `cwd` and `id` must lead to the folder that the log lies in, if only by another spelling. */
export function checkIdentity(header: SessionHeader, root: string, folder: string): Problem[] {
  const proper = join(root, sessionPath(header))
  const isThere =
    proper === folder || (existsSync(proper) && realpathSync.native(proper) === realpathSync.native(folder))
  if (isThere) return []
  const message =
    header.id === idOfFolder(basename(folder))
      ? `by its header this session belongs in ${proper}; DSH cannot list its sessions`
      : `the header has the id ${show(header.id)}, but the folder is named ${show(basename(folder))}`
  return [error(Rule.properFolder, message)]
}

/**
 * DSH lists and opens a session only if its working directory is absolute where DSH runs. A home on a Windows drive
 * under WSL is that of a DSH on Windows, which has nothing against it.
 */
export function checkSystem(windowsFolder: string | undefined, root: string): Problem[] {
  if (windowsFolder === undefined || isOnOtherSystem(root)) return []
  const message = `the working directory ${show(windowsFolder)} is a Windows path, so DSH on this system does not list the session`
  return [error(Rule.ownSystem, message)]
}

function some([first, ...others]: readonly string[]): string {
  return others.length === 0 ? `${first}` : `${first} and ${others.length} more`
}

function error(rule: string, message: string): Problem {
  return { rule, severity: 'error', message }
}
