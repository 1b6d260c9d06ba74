/** Messages, their blocks and their sources, in every format. */
import { type JsonObject, isObject } from './json.ts'
import { MISFIT, type Shape, type ValueOf, boolean, list, number, object, or, string } from './shape.ts'

/**
 * Any name that a union does not list. TypeScript cannot say "a string other than these", so this borrows the form
 * of a plugin's names, which keeps `switch` narrowing. The name need not have that form: compare it as a `string`.
 */
export type OtherName = `${string}:${string}`

const described = object({}, { attachmentId: string, mediaType: string, name: string, bytes: number })
const attachment = or(described, {} as ValueOf<typeof described>)

const BLOCKS = {
  text: object({ text: string }),
  reasoning: object({ text: string }),
  image: object({ attachment }, { offloaded: boolean }),
  file: object({ attachment }),
  /** `arguments` is the model's raw JSON. */
  'tool-call': object({ id: or(string, ''), name: or(string, ''), arguments: or(string, '') }),
  'tool-addition': object({ toolName: string }),
  'tool-removal': object({ toolName: string }),
}

/** Before v4, the one block of a tool result. */
interface ResultBlock extends JsonObject {
  readonly type: 'tool-result'
  readonly toolCallId: string
  readonly content: readonly Block[]
  readonly isError?: boolean
}

interface OtherBlock extends JsonObject {
  readonly type: OtherName
}

type Blocks = typeof BLOCKS
type PlainBlock = { [Type in keyof Blocks]: { readonly type: Type } & ValueOf<Blocks[Type]> }[keyof Blocks]

/** `switch (block.type)` narrows it. DSH stores any JSON as a block; what is not one reads as `malformed:block`. */
export type Block = PlainBlock | ResultBlock | OtherBlock

export type BlockOf<Type extends Block['type']> = Extract<Block, { readonly type: Type }>

class MalformedBlock implements OtherBlock {
  readonly [key: string]: unknown
  readonly type = 'malformed:block'
  readonly #stored: unknown

  constructor(stored: unknown) {
    this.#stored = stored
  }

  toJSON(): unknown {
    return this.#stored
  }
}

export const blocks: Shape<readonly Block[]> = list((value): Block => {
  const type = isObject(value) && value.type
  const block = typeof type === 'string' ? (BLOCK_SHAPES.get(type)?.(value) ?? value) : MISFIT
  return block === MISFIT ? new MalformedBlock(value) : (block as Block)
})

const BLOCK_SHAPES = new Map<string, Shape<unknown>>([
  ...Object.entries(BLOCKS),
  ['tool-result', object({ toolCallId: or(string, ''), content: blocks }, { isError: boolean })],
])

const source = object(
  { kind: or(string, '') },
  {
    /** Before v4, with the kind `plugin`: its name. */
    plugin: string,
    /** Of injected context: `notice`, `snapshot`, `relay` and so on. */
    form: string,
    summary: string,
    /** Of a tool result or a `user-question-reply`. */
    callId: string,
    /** Of a reply. */
    provider: string,
    model: string,
    /** Of a subagent's report. */
    senderSessionId: string,
  },
)

/** Who produced a message. Kinds are an open set, and only `user` means that a person typed it. */
export type MessageSource = ValueOf<typeof source>

export interface Message extends JsonObject {
  readonly id: string
  readonly role: string
  readonly content: readonly Block[]
  readonly source: MessageSource
  /** From v4, of a tool result. */
  readonly toolCallId?: string
  readonly isError?: boolean
}

/** A message that lacks its id or role, which DSH refuses, can still be salvaged: they read as empty. */
export const message: Shape<Message> = object(
  { id: or(string, ''), role: or(string, ''), content: blocks, source },
  { toolCallId: string, isError: boolean },
)
