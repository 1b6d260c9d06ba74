/** How DSH names the folders and files of a session, and how we name ours beside them. */
import { join } from 'node:path'
import type { Encoding } from '../codec/container.ts'
import type { SessionHeader } from '../events.ts'

const LOG_NAME = /^session(?:\.v([1-9]\d*))?\.jsonl(\.zstd)?$/
const LONGEST_PROJECT_KEY = 251

/** What a log's file name promises about its content. */
export interface LogName {
  readonly version: number
  readonly encoding: Encoding
}

/** Undefined for a name that DSH ignores. */
export function parseLogName(name: string): LogName | undefined {
  const match = LOG_NAME.exec(name)
  return match ? { version: Number(match[1] ?? 0), encoding: match[2] ? 'zstd' : 'plain' } : undefined
}

export function logName({ version, encoding }: LogName): string {
  return `session${version === 0 ? '' : `.v${version}`}.jsonl${encoding === 'zstd' ? '.zstd' : ''}`
}

/** A new name beside `path`, which DSH ignores, for content that is not whole yet. */
export function draftPath(path: string): string {
  return `${path}.${crypto.randomUUID().slice(0, 8)}.tmp`
}

/** A new name beside `path`, which DSH ignores, for the bytes that it holds now. Later names sort last. */
export function backupPath(path: string): string {
  return `${path}.${new Date().toISOString().replace(/[-:]/g, '')}-${crypto.randomUUID().slice(0, 8)}.bak`
}

export function isDraftName(name: string): boolean {
  return /^session.*\.(?:jsonl|zstd|bak)\.[\da-f]{8}\.tmp$/.test(name)
}

export function isBackupName(name: string): boolean {
  return originalOf(name) !== undefined
}

/** The path of the file that a backup was made of; undefined if this is no backup of ours. */
export function originalOf(backup: string): string | undefined {
  return /^(.+)\.\d{8}T[\d.]+Z-[\da-f]{8}\.bak$/s.exec(backup)?.[1]
}

/** Where below the root DSH keeps the session with this header. */
export function sessionPath({ id, cwd }: Pick<SessionHeader, 'id' | 'cwd'>): string {
  return join(projectKey(cwd), folderOfId(id))
}

export function folderOfId(id: string): string {
  return /^\.\.?$/.test(id) ? id.replaceAll('.', '~002E') : escape(id)
}

export function idOfFolder(name: string): string {
  return name.replace(/~([\dA-F]{4})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
}

export function isProjectName(name: string): boolean {
  return /^(?:--.+--|_no-cwd)$/.test(name)
}

/** The name of the folder for the sessions that work in `cwd`. */
export function projectKey(cwd: string | undefined): string {
  if (cwd === undefined) return '_no-cwd'
  const key = escape(cwd.replace(/[/\\:]+/g, '-')).replace(/^-+/, '') || 'root'
  return `--${key.slice(0, LONGEST_PROJECT_KEY)}--`
}

function escape(text: string): string {
  return text.replace(
    /[^\w.-]/g,
    (unit) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`,
  )
}
