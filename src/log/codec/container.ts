/** From the bytes of a log file, plain or zstd, to its plain text, a piece at a time. */
import { type ByteStream, ByteWindow } from './byte-window.ts'
import type { ReadProblem } from './read-problems.ts'
import { FRAME_MAGIC, SKIPPABLE_HEADER_BYTES, scanFrame } from './frames.ts'
import { Expansion } from '../limits.ts'
import { MOST_BYTES_AT_ONCE, decompressRun, release, streamFrame } from './zstd.ts'
import { Rule } from '../rules/ids.ts'

export type Encoding = 'plain' | 'zstd'

/**
 * What the container yields: first the `encoding`, and then the `text` in file order, with a piece in between wherever
 * the zstd frames tell something about it.
 */
export type Piece =
  | { readonly kind: 'encoding'; readonly encoding: Encoding }
  /** The bytes last only until the next piece is asked for. */
  | { readonly kind: 'text'; readonly bytes: Buffer }
  | { readonly kind: 'end-of-first-frame' }
  /** Any text after this comes from the torn frame. */
  | { readonly kind: 'torn-frame'; readonly problem: ReadProblem & { readonly byteOffset: number } }
  /** The text around it is whole, but DSH refuses the file. */
  | { readonly kind: 'foreign-frame'; readonly problem: ReadProblem }
  | { readonly kind: 'damage'; readonly problem: ReadProblem }

type Stretch = AsyncIterable<Piece> | Iterable<Piece>

const RUN_BYTES = 512 * 1024

export async function* readContainer(source: ByteStream): AsyncGenerator<Piece> {
  const window = new ByteWindow(source)
  try {
    while (window.bytes.length < SKIPPABLE_HEADER_BYTES && (await window.grow()));
    const isZstd =
      (window.bytes[0] === FRAME_MAGIC[0] && window.bytes[1] === FRAME_MAGIC[1]) ||
      scanFrame(window.bytes, 0).state === 'skippable'
    yield { kind: 'encoding', encoding: isZstd ? 'zstd' : 'plain' }
    const expansion = new Expansion()
    for await (const piece of isZstd ? readFrames(window) : readPlain(window)) {
      if (piece.kind === 'text') expansion.add(piece.bytes, window.byteOffset)
      yield piece
    }
  } finally {
    await window.close()
  }
}

async function* readPlain(window: ByteWindow): AsyncGenerator<Piece> {
  do yield { kind: 'text', bytes: window.take(window.bytes.length) }
  while (await window.grow())
}

/**
 * Starts to decompress the next run of frames before it hands on this one, so that decompressing and parsing overlap.
 */
async function* readFrames(window: ByteWindow): AsyncGenerator<Piece> {
  let previous: Stretch = []
  for await (const stretch of stretchesOf(window)) {
    yield* previous
    previous = stretch
  }
  yield* previous
}

async function* stretchesOf(window: ByteWindow): AsyncGenerator<Stretch> {
  while (window.bytes.length > 0 || (await window.grow())) {
    const { byteOffset } = window
    const scan = scanFrame(window.bytes, 0)
    if (scan.state === 'corrupt') {
      yield [await skipDamage(window, scan.reason)]
    } else if (scan.state === 'skippable') {
      yield [await skipFrame(window, scan.end)]
    } else if (scan.state === 'whole') {
      const run = window.take(byteOffset === 0 ? scan.end : endOfRun(window.bytes, scan.end))
      yield readRun(run, byteOffset, decompressRun(run))
      if (byteOffset === 0) yield [{ kind: 'end-of-first-frame' }]
    } else if (!(await window.grow())) {
      yield readTornFrame(window.take(window.bytes.length), byteOffset)
    }
  }
}

async function* readTornFrame(frame: Buffer, byteOffset: number): AsyncGenerator<Piece> {
  const tail = `the last ${frame.length} bytes`
  const cause = hidesWholeFrame(frame)
    ? {
        rule: Rule.soundFrames,
        message: `a zstd frame has a wrong length, so DSH will drop ${tail}, whole frames among them`,
        lost: true as const,
      }
    : {
        rule: Rule.wholeTail,
        byteFix: 'torn-tail' as const,
        message: `${tail} are an unfinished zstd frame; DSH keeps the whole rows in it`,
      }
  yield { kind: 'torn-frame', problem: { ...cause, severity: 'warning', byteOffset } }
  for await (const piece of readFrame(frame, byteOffset)) if (piece.kind === 'text') yield piece
}

/**
 * A crash can only tear the last frame. If a whole frame lies inside the one that looks torn, then that one's length is
 * damaged instead.
 */
function hidesWholeFrame(torn: Buffer): boolean {
  const start = torn.indexOf(FRAME_MAGIC, 1)
  return start !== -1 && scanFrame(torn, start).state === 'whole'
}

/** Logs hold a frame per append, and one call for many frames is much faster than a call for each. */
function endOfRun(bytes: Buffer, end: number): number {
  while (end < RUN_BYTES) {
    const scan = scanFrame(bytes, end)
    if (scan.state !== 'whole') break
    end = scan.end
  }
  return end
}

async function* readRun(
  run: Buffer,
  byteOffset: number,
  content: Promise<Buffer | undefined>,
): AsyncGenerator<Piece> {
  const bytes = await content
  if (bytes) {
    yield { kind: 'text', bytes }
    return release(bytes)
  }
  for (let start = 0, scan = scanFrame(run, 0); scan.state === 'whole'; scan = scanFrame(run, start)) {
    yield* readFrame(run.subarray(start, scan.end), byteOffset + start)
    start = scan.end
  }
}

/**
 * A frame's checksum comes at its end, so its text is held back until it has been checked. Only a very large frame is
 * handed on unchecked.
 */
async function* readFrame(frame: Buffer, byteOffset: number): AsyncGenerator<Piece> {
  const held: Piece[] = []
  let byteCount = 0
  try {
    for await (const bytes of streamFrame(frame)) {
      held.push({ kind: 'text', bytes })
      if ((byteCount += bytes.length) > MOST_BYTES_AT_ONCE) yield* held.splice(0)
    }
  } catch (error) {
    const message = `a zstd frame is damaged: ${(error as Error).message}`
    return yield {
      kind: 'damage',
      problem: { rule: Rule.soundFrames, severity: 'error', byteOffset, message, lost: true },
    }
  }
  yield* held
}

/** `pzstd` puts a skippable frame before each of its frames. */
async function skipFrame(window: ByteWindow, byteCount: number): Promise<Piece> {
  const { byteOffset } = window
  const end = byteOffset + byteCount
  do window.take(Math.min(end - window.byteOffset, window.bytes.length))
  while (window.byteOffset < end && (await window.grow()))
  const problem = { rule: Rule.soundFrames, severity: 'error', byteOffset } as const
  if (window.byteOffset < end) {
    const message = 'a skippable zstd frame runs past the end of the file'
    return { kind: 'damage', problem: { ...problem, message, lost: true } }
  }
  const message = 'DSH cannot read skippable zstd frames, such as pzstd writes'
  return { kind: 'foreign-frame', problem: { ...problem, message, byteFix: 'framing' } }
}

/** Moves on to the next frame, if there is one. */
async function skipDamage(window: ByteWindow, reason: string): Promise<Piece> {
  const { byteOffset } = window
  let onlyZeros = window.take(1)[0] === 0
  for (let isLast = false; ; isLast = !(await window.grow())) {
    const next = window.bytes.indexOf(FRAME_MAGIC)
    const mayBeginMagic = isLast ? 0 : FRAME_MAGIC.length - 1
    const skipped = window.take(next === -1 ? Math.max(0, window.bytes.length - mayBeginMagic) : next)
    onlyZeros &&= skipped.every((byte) => byte === 0)
    if (next !== -1 || isLast) break
  }
  const byteCount = window.byteOffset - byteOffset
  const damage = onlyZeros
    ? { message: `${byteCount} zero bytes stand where a zstd frame should`, byteFix: 'zeros' as const }
    : { message: `${reason} (${byteCount} bytes cannot be read)`, lost: true as const }
  return { kind: 'damage', problem: { rule: Rule.soundFrames, severity: 'error', byteOffset, ...damage } }
}
