/** How DSH names the folders and files of a session. */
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

/** Where below the root DSH keeps the session with this header. */
export function sessionPath({ id, cwd }: Pick<SessionHeader, 'id' | 'cwd'>): string {
  return join(projectKey(cwd), /^\.\.?$/.test(id) ? id.replaceAll('.', '~002E') : escape(id))
}

export function idOfFolder(name: string): string {
  return name.replace(/~([\dA-F]{4})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
}

function projectKey(cwd: string | undefined): string {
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
