/** What a request holds besides its messages: the model, its options, and the tools on offer. */
import { sameJson } from '../../log/json.ts'
import type { Message } from '../../log/events.ts'
import type { EventData, TypedEvent } from '../../log/typed.ts'
import { isOurId } from '../../recall/format/tombstone.ts'

export type RequestHeader = EventData['request/header']['header']
export type Tool = NonNullable<RequestHeader['tools']>[number]

/**
 * Follows a log's request headers. So that a provider's cache stays warm, DSH 0.2 goes on declaring the tools with
 * which a *series* of requests began, and announces later ones in developer messages.
 */
export class RequestHeaders {
  header: RequestHeader | undefined
  /** The model takes a new system prompt, or a new tool, in the middle of the history. */
  takesUpdates = false
  /** The tools of the series: its first ones, then the announced ones. */
  #series = new Map<string, Tool>()
  #first = new Set<string>()
  #announced = new Set<string>()
  #updates = new Set<string>()

  accept(event: TypedEvent): void {
    if (event.type === 'request/context') this.takesUpdates = event.data.systemPromptUpdate === 'in-history'
    if (event.type === 'developer/message') this.#acceptUpdate(event.data.message)
    if (event.type !== 'request/header') return
    const { header, reason, startsSeries } = event.data
    const tools = header.tools ?? []
    const isRedefined = tools.some((tool) => !sameJson(this.#series.get(tool.name) ?? tool, tool))
    if (!this.header || reason === 'series' || startsSeries || isRedefined) {
      this.#series = new Map(tools.map((tool) => [tool.name, tool]))
      this.#first = new Set(this.#series.keys())
      this.#announced = new Set(this.#first)
      this.#updates = new Set()
    }
    this.header = header
  }

  /**
   * The messages and tools of a request. `isTold` says that the model learns of new tools through developer messages.
   * If it does not, or if such a message has left the surface, it gets a plain list of the current tools.
   */
  declare(messages: readonly Message[], isTold: boolean): { messages: Message[]; tools: Tool[] | undefined } {
    const current = this.header?.tools
    const active = new Set(current?.map(({ name }) => name))
    const standing = messages.filter(({ role, id }) => role === 'developer' && this.#updates.has(id))
    const isWhole =
      standing.length === this.#updates.size && sameJson([...this.#announced].sort(), [...active].sort())
    if (!isTold || !isWhole) {
      const tools = isTold ? current : current?.map((tool) => ({ ...tool, deferLoading: undefined }))
      return { messages: messages.filter(({ role }) => role !== 'developer'), tools: tools && [...tools] }
    }

    const tools = [...this.#series.values()]
      .filter(({ name }) => active.has(name))
      .map((tool) => (this.#first.has(tool.name) ? tool : { ...tool, deferLoading: true }))
    const waiting = new Set(tools.flatMap(({ name, deferLoading }) => (deferLoading ? name : [])))
    const announce = (message: Message): Message[] => {
      if (message.role !== 'developer') return [message]
      const content = message.content.filter((block) =>
        block.type === 'tool-addition' ? waiting.delete(block.toolName) : block.type !== 'tool-removal',
      )
      return content.length > 0 ? [{ ...message, content }] : []
    }
    const kept = messages.filter(({ role, id }) => role !== 'developer' || this.#updates.has(id))
    return { messages: kept.flatMap(announce), tools }
  }

  #acceptUpdate({ id, content }: Message): void {
    // The plugin keeps its tombstones out of DSH's list of updates.
    if (!isOurId(id)) this.#updates.add(id)
    for (const block of content) {
      if (block.type === 'tool-removal') this.#announced.delete(block.toolName)
      if (block.type !== 'tool-addition') continue
      const tool = this.header?.tools?.find(({ name }) => name === block.toolName)
      if (tool) this.#series.set(tool.name, tool)
      this.#announced.add(block.toolName)
    }
  }
}
