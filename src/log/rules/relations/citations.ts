import type { SessionEvent } from '../../events.ts'
import { type JsonObject, isObject, items, members } from '../../json.ts'
import { fail, show } from '../../problem.ts'
import { Rule } from '../ids.ts'
import { sourceOf } from '../slots.ts'
import { needEarlier, needList, needObject, needText } from './fields.ts'
import { Overlay } from './overlay.ts'

/** Whether each tool of a request is defined once and in full. */
type ToolTable = ReadonlyMap<unknown, boolean>

/** Checks the events that refer to earlier ones by seq. Of an earlier event it keeps only what these rules need. */
export class Citations {
  readonly #bySeq: Overlay<number, 'human' | 'command' | ToolTable>
  readonly #commandIds: Overlay<string, true>

  constructor(base?: Citations) {
    this.#bySeq = new Overlay(base && base.#bySeq)
    this.#commandIds = new Overlay(base && base.#commandIds)
  }

  remember({ type, seq, data }: SessionEvent): void {
    if (type === 'user/message' && sourceOf(data).kind === 'user') this.#bySeq.swap(seq, 'human')
    else if (type === 'command/run' || type === 'command/done') this.#bySeq.swap(seq, 'command')
    else if (type === 'request/header') this.#bySeq.swap(seq, toolTable(members(members(data).header).tools))
  }

  checkToolAdditions(seq: number, { headerSeq, message }: JsonObject): void {
    if (headerSeq === undefined) return
    const tools = this.#bySeq.get(needEarlier(headerSeq, seq, 'headerSeq'))
    if (typeof tools !== 'object')
      fail(Rule.addedToolDefined, `headerSeq ${show(headerSeq)} is no request/header`)
    for (const { type, toolName } of items(members(message).content).map(members)) {
      if (type === 'tool-addition' && !tools.get(toolName)) {
        fail(
          Rule.addedToolDefined,
          `the request at headerSeq must define the added tool ${show(toolName)} once and in full`,
        )
      }
    }
  }

  checkTitle(seq: number, data: JsonObject): void {
    const seqs = needList(data.messageSeqs, 'messageSeqs')
    const isTyped = needObject(data.source, "a title's source").kind === 'user'
    if (isTyped !== (seqs.length === 0))
      fail(Rule.titleSource, 'a title cites no message exactly when the user typed it')
    this.#needHumanMessages(seqs, seq)
  }

  checkTitleRequest(seq: number, data: JsonObject): void {
    const seqs = needList(data.messageSeqs, 'messageSeqs')
    this.#needHumanMessages(seqs, seq)
    const messages = items(data.messages)
    const { role, content } = members(messages[0])
    const blocks = items(content)
    const isOneText = messages.length === 1 && blocks.length === 1 && members(blocks[0]).type === 'text'
    if (
      seqs.length === 0 ||
      !isOneText ||
      role !== 'user' ||
      sourceOf(messages[0]).kind !== 'dsh-session-title-llm'
    ) {
      fail(
        Rule.titleRequest,
        "a title request must cite a message, and hold one text message from DSH's title writer",
      )
    }
  }

  runCommand(data: JsonObject): void {
    const id = needText(data.commandId, 'commandId')
    if (this.#commandIds.swap(id, true)) fail(Rule.commandOnce, `command ${show(id)} runs twice`)
  }

  finishCommand(seq: number, { commandId, kind, sourceEventSeq }: JsonObject): void {
    const id = needText(commandId, 'commandId')
    if (!this.#commandIds.get(id)) fail(Rule.commandOnce, `command ${show(id)} is done but never ran`)
    if (sourceEventSeq === undefined) return
    if (
      this.#bySeq.get(needEarlier(sourceEventSeq, seq, 'sourceEventSeq')) === 'command' ||
      kind !== 'success'
    ) {
      fail(Rule.commandCitation, 'only a command that succeeded may cite an event, and not that of a command')
    }
  }

  #needHumanMessages(seqs: readonly unknown[], seq: number): void {
    const areHuman = seqs.every(
      (cited) => this.#bySeq.get(needEarlier(cited, seq, 'each of messageSeqs')) === 'human',
    )
    if (!areHuman || new Set(seqs).size < seqs.length)
      fail(Rule.titleCitesHumans, 'a title must cite human messages, each once')
  }
}

function toolTable(tools: unknown): ToolTable {
  const table = new Map<unknown, boolean>()
  for (const { name, description, parameters } of items(tools).map(members)) {
    table.set(name, !table.has(name) && typeof description === 'string' && isObject(parameters))
  }
  return table
}
