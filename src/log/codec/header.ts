import type { SessionHeader } from '../events.ts'
import { type Format, formatOf } from '../formats.ts'
import { type JsonObject, isCount, isObject } from '../json.ts'
import { parseJson } from '../limits.ts'
import { fail, show } from '../problem.ts'
import { Rule } from '../rules/ids.ts'

type Field = { readonly wanted: string; readonly fits: (value: unknown) => boolean; readonly optional?: true }

const STRING: Field = { wanted: 'a string', fits: (value) => typeof value === 'string' }
const COUNT: Field = { wanted: 'a whole number from 0', fits: isCount }

const FIELDS: Record<string, Field> = {
  id: STRING,
  createdAt: COUNT,
  delegationDepth: COUNT,
  // DSH judges by the rules of its own OS, which need not be ours.
  cwd: {
    wanted: 'an absolute path',
    fits: (value) => typeof value === 'string' && /^(?:[A-Za-z]:)?[\\/]/.test(value),
    optional: true,
  },
  parentSession: { ...STRING, optional: true },
  agentPreset: { ...STRING, optional: true },
}

function fieldsOf({ origins, marksSeed }: Format): Record<string, Field> {
  const origin: Field = {
    wanted: origins.map(show).join(' or '),
    fits: (value) => origins.includes(value as string),
    optional: true,
  }
  return marksSeed
    ? {
        ...FIELDS,
        origin,
        isSeeded: { wanted: 'true or false', fits: (value) => typeof value === 'boolean' },
      }
    : { ...FIELDS, origin, seedLength: { ...COUNT, optional: true } }
}

/** Reads a log's first line (F1, F7). Keys that an old format tolerates are kept. */
export function decodeHeader(line: string): SessionHeader {
  const { type, ...header } = parseObject(line)
  if (type !== 'session')
    fail(Rule.headerShape, 'the first line is not a session header, so this is no DSH session log')
  if (typeof header.version !== 'number')
    fail(Rule.headerShape, `the header's version must be a number, but is ${show(header.version)}`)
  const format = formatOf({ version: header.version })
  const fields = fieldsOf(format)

  for (const key of Object.keys(header)) {
    if (key === 'sandboxMode' || key === 'approvalPolicy')
      fail(Rule.headerShape, `the header has the retired key ${key}`)
    if (format.marksSeed && key !== 'version' && !Object.hasOwn(fields, key)) {
      fail(Rule.headerShape, `the header has the unknown key ${show(key)}`)
    }
  }
  for (const [key, { wanted, fits, optional }] of Object.entries(fields)) {
    if (fits(header[key]) || (optional && header[key] === undefined)) continue
    fail(Rule.headerShape, `the header's ${key} must be ${wanted}, but is ${show(header[key])}`)
  }
  return header as unknown as SessionHeader
}

export function encodeHeader(header: SessionHeader): string {
  return `${JSON.stringify({ type: 'session', ...header, delegationDepth: header.delegationDepth ?? 0 })}\n`
}

function parseObject(line: string): JsonObject {
  const value = parseJson(line)
  if (value === undefined) fail(Rule.headerShape, whyNotJson(line))
  return isObject(value)
    ? value
    : fail(Rule.headerShape, 'the first line is not a JSON object, so this is no DSH session log')
}

/** Names what a shell, an editor or `jq` most often makes of a log. */
function whyNotJson(line: string): string {
  if (line.slice(0, 5).includes('{\0')) return 'the file is in UTF-16, but a log is in UTF-8; convert it back'
  if (line.startsWith('\u001F\uFFFD')) return 'the file is compressed with gzip; decompress it first'
  if (line === '{' || line === '[')
    return 'the JSON is spread over several lines, but a log has one line for each event'
  if (line.includes('}\r{'))
    return 'the lines end in CR alone, but those of a log end in LF; convert them back'
  if (line.startsWith('{"type":"session"')) return 'the header is damaged: it is not valid JSON'
  return `the first line is not JSON, so this is no DSH session log: it begins ${show(line.slice(0, 24))}`
}
