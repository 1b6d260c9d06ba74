import { LIMIT, fail } from './problem.ts'

const MIB = 2 ** 20

/** The most that the reader accepts. Each limit lies far above the largest logs that DSH users have reported. */
export const LIMITS = {
  rowBytes: 64 * MIB,
  /** Numbers, strings, objects and so on within one row. The longest reply that DSH can record has under a million. */
  rowValues: 2_000_000,
  /** A log's size once it is decompressed or unzipped. */
  expandedBytes: 8192 * MIB,
  /** How many times its own size a zstd log may expand to, beyond the first `freeExpandedBytes`. */
  expansionRatio: 1000,
  freeExpandedBytes: 128 * MIB,
  /** How many objects and lists each stored byte may expand to, beyond the first `rowValues`. */
  objectsPerByte: 10,
  /** Lines that are blank or cannot be decoded, beyond one for each good row. */
  faultyLines: 50_000,
  /** Of objects and arrays within one row. */
  nestingDepth: 1000,
  /** The seqs that all of a log's `[first, last]` ranges stand for. */
  expandedSeqs: 20_000_000,
} as const

export function overLimit(what: string, limit: number, unit: string): never {
  const amount = unit === 'bytes' ? `${limit / MIB} MiB` : `${limit.toLocaleString('en')} ${unit}`
  return fail(LIMIT, `${what} is over the limit of ${amount}`)
}

export function checkSize(bytes: number): void {
  if (bytes > LIMITS.expandedBytes) overLimit('the log', LIMITS.expandedBytes, 'bytes')
}

/** Watches text come out of a compressed file, so that a small one cannot fill the memory. */
export class Expansion {
  #bytes = 0
  #objectCount = 0

  /** `storedBytes` is how much of the file has been read. */
  add(text: Buffer, storedBytes: number): void {
    checkSize((this.#bytes += text.length))
    if (this.#bytes > LIMITS.freeExpandedBytes + storedBytes * LIMITS.expansionRatio) {
      overLimit("the log's expansion", LIMITS.expansionRatio, 'times its stored size')
    }
    // An object takes at least three bytes, so text this short cannot hold too many. That spares ordinary logs the
    // counting.
    const earned = storedBytes * LIMITS.objectsPerByte
    if (this.#bytes <= MIB + 3 * earned) return
    for (const bracket of Buffer.from('{[')) {
      for (let at = text.indexOf(bracket); at !== -1; at = text.indexOf(bracket, at + 1)) this.#objectCount++
    }
    if (this.#objectCount > LIMITS.rowValues + earned) {
      overLimit("the log's expansion", LIMITS.objectsPerByte, 'objects for each stored byte')
    }
  }
}

/** The value of a line of a log; undefined if it is not JSON. Throws if it is past a limit. */
export function parseJson(line: string): unknown {
  if (line.length > 2 * LIMITS.nestingDepth) checkStructure(line)
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}

/**
 * Refuses a row with too many values or too deep a nesting. `JSON.parse` would accept it, and code that walks the
 * result would then run out of memory or stack.
 */
function checkStructure(json: string): void {
  if (json.length <= 2 * LIMITS.rowValues && hasFewBrackets(json)) return
  let depth = 0
  let valueCount = 0
  for (let index = 0; index < json.length; index++) {
    const char = json[index]
    if (char === '"') index = endOfString(json, index)
    else if (char === ']' || char === '}') depth--
    else if (char === ',' || char === '[' || char === '{') {
      if (++valueCount > LIMITS.rowValues) overLimit('the row', LIMITS.rowValues, 'values')
      if (char !== ',' && ++depth > LIMITS.nestingDepth)
        overLimit("the row's nesting", LIMITS.nestingDepth, 'levels')
    }
  }
}

/**
 * A quick first test. It also counts brackets inside strings, which is much faster than finding where each string ends.
 */
function hasFewBrackets(json: string): boolean {
  let count = 0
  for (const bracket of ['{', '[']) {
    for (let at = json.indexOf(bracket); at !== -1; at = json.indexOf(bracket, at + 1)) {
      if (++count > LIMITS.nestingDepth) return false
    }
  }
  return true
}

function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote !== -1; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0
    while (json[quote - backslashes - 1] === '\\') backslashes++
    if (backslashes % 2 === 0) return quote
  }
  return json.length
}
