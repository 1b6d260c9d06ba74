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
  readonly current: boolean
  /** The seq of the tombstone that last set it aside. Going back to just before that one brings it back. */
  readonly leftBy?: number
}

interface Node extends SentPrompt {
  readonly parent: Node | undefined
}

/** The prompts of a conversation's tree, as a tree of their own. */
export class Attempts {
  readonly #tree: Tree
  readonly #nodes = new Map<number, Node>()
  readonly #children = new Map<Node | undefined, Node[]>()

  constructor(tree: Tree) {
    this.#tree = tree
  }

  /** Takes a new prompt, with the point of the conversation that it follows. */
  add({ seq, time, source, id }: SentPrompt, after: Point): void {
    const parent = this.#nodeOver(after)
    const node = { seq, time, source, id, parent }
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

  #describe({ parent, ...prompt }: Node): Attempt {
    const leftBy = this.#tree.leftBy(this.#tree.at(prompt.seq))
    const current = leftBy === undefined
    return { ...prompt, parent: parent?.seq, current, ...(!current && { leftBy }) }
  }
}
