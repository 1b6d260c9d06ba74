import type { Prompt, PromptSource } from './prompts.ts'
import type { Point, Tree } from './tree.ts'

interface SentPrompt extends Prompt {
  /** Epoch milliseconds. */
  readonly time: number
  readonly source: PromptSource
}

/** A prompt with all that followed it. Prompts with the same parent are attempts at the same thing. */
export interface Attempt extends SentPrompt {
  /** The seq of the prompt before it in the conversation. */
  readonly parent: number | undefined
  /** How many prompts it holds, its own included: now if it is current, or else when it was left. */
  readonly turns: number
  readonly current: boolean
  /** The seq of the tombstone that last set it aside. Going back to just before that one brings it back. */
  readonly leftBy?: number
}

interface Node extends SentPrompt {
  readonly parent: Node | undefined
  /** How many prompts the conversation has, up to and including this one. */
  readonly level: number
}

/** The prompts of a conversation's tree, as a tree of their own. */
export class Attempts {
  readonly #tree: Tree
  readonly #nodes = new Map<number, Node>()
  readonly #children = new Map<Node | undefined, Node[]>()

  constructor(tree: Tree) {
    this.#tree = tree
  }

  /** Takes the prompt that the tree is about to grow by. */
  add({ seq, time, source, id }: SentPrompt): void {
    const parent = this.#nodeOver(this.#tree.head)
    const node = { seq, time, source, id, parent, level: (parent?.level ?? 0) + 1 }
    this.#nodes.set(seq, node)
    const siblings = this.#children.get(parent)
    if (siblings) siblings.push(node)
    else this.#children.set(parent, [node])
  }

  prompt(seq: number): Prompt | undefined {
    const node = this.#nodes.get(seq)
    return node && { seq, id: node.id }
  }

  all(): Attempt[] {
    return [...this.#nodes.values()].map((node) => this.#describe(node))
  }

  beside(seq: number): Attempt[] {
    const node = this.#nodes.get(seq)
    return ((node && this.#children.get(node.parent)) ?? []).map((sibling) => this.#describe(sibling))
  }

  /** The prompts of the conversation up to this point, newest first. */
  *upFrom(point: Point): Generator<SentPrompt> {
    for (let node = this.#nodeOver(point); node; node = node.parent) yield node
  }

  #nodeOver(point: Point): Node | undefined {
    return this.#nodes.get(point.promptSeq)
  }

  #describe({ level, parent, ...prompt }: Node): Attempt {
    const leftBy = this.#tree.leftBy(this.#tree.at(prompt.seq))
    const last = this.#nodeOver(this.#tree.before(leftBy ?? Infinity))
    const turns = (last?.level ?? level) - level + 1
    const current = leftBy === undefined
    return { ...prompt, parent: parent?.seq, turns, current, ...(!current && { leftBy }) }
  }
}
