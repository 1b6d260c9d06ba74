import { type SeqSpan, countBelow } from './spans.ts'

/** A prompt, a reply or a tombstone. The other events belong to the last point before them in the log. */
export interface Point {
  readonly seq: number
  /** What comes before it in the conversation. The root has none. */
  readonly parent: Point | undefined
  readonly depth: number
  /** The seq of the prompt that it is, or that it follows; -1 before the first. */
  readonly promptSeq: number
}

/** The way from one point to another. Both lists are oldest first. */
export interface Route {
  readonly leaving: readonly Point[]
  readonly returning: readonly Point[]
}

/**
 * Every conversation that a log has held. A prompt or a reply grows from the point before it, and a tombstone from
 * the point that it goes back to. The _path_ runs from the root to the newest point: it is the conversation of now.
 * Adding a point costs the same however far it jumps, since the path is brought up to date only when it is asked for.
 */
export class Tree {
  readonly #root: Point = { seq: -1, parent: undefined, depth: 0, promptSeq: -1 }
  readonly #points = [this.#root]
  /** The points that do not grow from the one before them. */
  readonly #jumps: number[] = []
  readonly #path = [this.#root]
  #leavers: Map<Point, number> | undefined

  get head(): Point {
    return this.#points.at(-1) ?? this.#root
  }

  /** The newest point as of just before the event at `seq`. */
  before(seq: number): Point {
    return this.#points[countBelow(this.#points, seq) - 1] ?? this.#root
  }

  /** The point that the event at `seq` is, or belongs to. */
  at(seq: number): Point {
    return this.before(seq + 1)
  }

  /** The point and the events that belong to it. */
  spanOf({ seq }: Point): SeqSpan {
    return { from: seq, to: this.#points[countBelow(this.#points, seq + 1)]?.seq ?? Infinity }
  }

  grow(seq: number, isPrompt: boolean, parent = this.head): void {
    this.#points.push({ seq, parent, depth: parent.depth + 1, promptSeq: isPrompt ? seq : parent.promptSeq })
  }

  /** Changes the parent of the newest point, which must be a tombstone. */
  moveHead(parent: Point): void {
    const { seq } = this.#points.pop() ?? this.#root
    if (this.#jumps.at(-1) === seq) this.#jumps.pop()
    if (parent !== this.head) this.#jumps.push(seq)
    this.#leavers = undefined
    this.grow(seq, false, parent)
  }

  get path(): readonly Point[] {
    const path = this.#path
    path.length = this.head.depth + 1
    let point: Point | undefined = this.head
    for (; point && path[point.depth] !== point; point = point.parent) path[point.depth] = point
    return path
  }

  isOnPath(point: Point): boolean {
    return this.path[point.depth] === point
  }

  /** For a point that is off the path, the seq of the tombstone that last took it off. */
  leftBy(point: Point): number | undefined {
    return this.isOnPath(point) ? undefined : (this.#leavers ??= this.#findLeavers()).get(point)
  }

  #findLeavers(): Map<Point, number> {
    const leavers = new Map<Point, number>()
    for (const seq of this.#jumps.toReversed()) {
      for (const point of ancestry(this.before(seq))) {
        if (this.isOnPath(point) || leavers.has(point)) break
        leavers.set(point, seq)
      }
    }
    return leavers
  }
}

/** The point and those before it, newest first. */
export function* ancestry(point: Point | undefined): Generator<Point> {
  for (; point; point = point.parent) yield point
}

export function routeBetween(from: Point, to: Point): Route {
  const leaving: Point[] = []
  const returning: Point[] = []
  while (from !== to) {
    if (from.parent && from.depth >= to.depth) {
      leaving.push(from)
      from = from.parent
    } else {
      returning.push(to)
      to = to.parent ?? from
    }
  }
  return { leaving: leaving.reverse(), returning: returning.reverse() }
}
