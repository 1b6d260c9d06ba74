/**
 * Compares and prints the paths that a session's log holds. They follow the rules of the system that wrote the log,
 * which need not be this one, so the session's folder decides between Windows and POSIX. No disk is read.
 */

/** Whether an absolute path is one of Windows: it starts with a drive letter or names a network share. */
export function isWindowsPath(path: string): boolean {
  return /^(?:[a-z]:[\\/]|\\\\)/i.test(path)
}

/**
 * The one spelling of a path for people and for patches: with forward slashes, without `.` and `..`, and relative to
 * the session's `folder` if it lies inside. Any other path is absolute. A relative `path` starts at `from`.
 */
export function pathIn(folder: string | undefined, path: string, from = folder): string {
  const isWindows = isWindowsPath(folder ?? path)
  const whole = partsOf(path, isWindows, from)
  const below = folder === undefined ? undefined : namesBelow(partsOf(folder, isWindows), whole, isWindows)
  return (below ? below.join('/') : whole.root + whole.names.join('/')) || '.'
}

/** Equal for two paths that name the same file. Windows ignores letter case. */
export function pathKey(folder: string | undefined, path: string): string {
  const spelled = pathIn(folder, path)
  return isWindowsPath(folder ?? path) ? spelled.toLowerCase() : spelled
}

/** Whether the path is the session's folder or lies in it. */
export function isInside(folder: string, path: string): boolean {
  const isWindows = isWindowsPath(folder)
  return namesBelow(partsOf(folder, isWindows), partsOf(path, isWindows, folder), isWindows) !== undefined
}

/** As `isInside`, for two absolute paths that may come from different systems. */
export function liesIn(folder: string, path: string): boolean {
  return isWindowsPath(folder) === isWindowsPath(path) && isInside(folder, path)
}

/** Each file once, as `pathIn` spells the first path that names it. */
export function distinctPaths(folder: string | undefined, paths: readonly string[]): string[] {
  const byFile = Map.groupBy(paths, (path) => pathKey(folder, path))
  return [...byFile.values()].flatMap(([first]) => (first === undefined ? [] : pathIn(folder, first)))
}

interface Parts {
  /** `/`, `C:/` or `//server/share/`, and empty for a relative path. */
  readonly root: string
  readonly names: readonly string[]
}

const WINDOWS_ROOT = /^(?:[a-z]:\/|\/\/[^/]+\/[^/]+\/?|\/)/i

function partsOf(path: string, isWindows: boolean, from?: string): Parts {
  const text = isWindows ? withoutLongPrefix(path.replaceAll('\\', '/')) : path
  const [written = ''] = (isWindows ? WINDOWS_ROOT : /^\//).exec(text) ?? []
  const base = from === undefined ? { root: '', names: [] } : partsOf(from, isWindows)
  // On Windows, a path that starts with one slash lies on the drive of the working directory.
  const hasOwnRoot = written !== '' && !(isWindows && written === '/' && base.root !== '')
  const root = hasOwnRoot
    ? written.replace(/^[a-z]:/, (drive) => drive.toUpperCase()).replace(/\/?$/, '/')
    : base.root
  const names = written === '' ? [...base.names] : []
  for (const name of text.slice(written.length).split('/')) {
    if (name === '' || name === '.') continue
    const goesUp = name === '..' && (root !== '' || (names.length > 0 && names.at(-1) !== '..'))
    if (goesUp) names.pop()
    else names.push(name)
  }
  return { root, names }
}

/** Windows programs put `\\?\` before a path to lift the limit on its length. */
function withoutLongPrefix(path: string): string {
  return path.replace(/^\/\/\?\/UNC\//i, '//').replace(/^\/\/\?\//, '')
}

/** The names that lead from the folder to the path, or undefined if the path lies elsewhere. */
function namesBelow(folder: Parts, path: Parts, isWindows: boolean): readonly string[] | undefined {
  const startOf = ({ root, names }: Parts): string => {
    const start = root + names.slice(0, folder.names.length).join('/')
    return isWindows ? start.toLowerCase() : start
  }
  return startOf(folder) === startOf(path) ? path.names.slice(folder.names.length) : undefined
}
