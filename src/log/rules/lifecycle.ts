import type { SessionEvent } from '../events.ts'
import { type JsonObject, members } from '../json.ts'
import { Citations } from './citations.ts'
import { Compactions } from './compactions.ts'
import { needObject } from './fields.ts'
import { Retries } from './retries.ts'
import { sourceOf } from './slots.ts'
import { SubCalls } from './sub-calls.ts'
import { Turns } from './turns.ts'

type Check = (event: SessionEvent, data: JsonObject) => void

const STEP_BOUND_TYPES = new Set(['system/message', 'developer/message', 'assistant/attempt'])

/**
 * Layer R from R4 on: how each event of format v4 relates to those before it. DSH runs this layer only when it
 * opens a log, never when it appends. Nothing has to be closed at the end of a log.
 */
export class Lifecycle {
  readonly citations = new Citations()
  readonly #turns = new Turns()
  readonly #compactions = new Compactions()
  readonly #subCalls = new SubCalls()
  readonly #retries = new Retries()

  readonly #rules = new Map(
    Object.entries<Check>({
      'turn/start': (_, data) => this.#turns.startTurn(data),
      'turn/end': (_, data) => this.#turns.endTurn(data),
      'step/start': (_, data) => this.#turns.startStep(data),
      'step/end': (_, data) => this.#turns.endStep(data),
      'system/message': () => {},
      'assistant/attempt': () => {},
      'compaction/prune': () => {},
      'developer/message': ({ seq }, data) => this.citations.checkToolAdditions(seq, data),
      'user/message': ({ surfaceOp }, data) => {
        const source = sourceOf(data)
        if (surfaceOp !== 'append' && source.kind === 'compact-checkpoint')
          this.#compactions.needOwner(source)
      },
      'assistant/message': (_, data) => this.#turns.announceCalls(data),
      'tool/call': (_, data) => this.#turns.startCall(data),
      'tool/result': (event, data) => this.#turns.resolveCall(event, data),
      'request/header': this.#inTurn((data) => {
        this.#retries.provider = needObject(members(data.header).config, "a request's config").provider
      }),
      'request/context': this.#inTurn(() => {}),
      'tool/ptc-dispatch-start': this.#inTurn((data) => this.#subCalls.start(data)),
      'tool/ptc-dispatch': this.#inTurn((data) => this.#subCalls.dispatch(data)),
      'llm/retry': (_, data) => this.#retries.schedule(data, this.#turns),
      'llm/retry-started': (_, data) => this.#retries.start(data),
      'session/title': ({ seq }, data) => this.citations.checkTitle(seq, data),
      'session/title-llm-request': ({ seq }, data) => this.citations.checkTitleRequest(seq, data),
      'command/run': (_, data) => this.citations.runCommand(data),
      'command/done': ({ seq }, data) => this.citations.finishCommand(seq, data),
      'compaction/start': (_, data) => this.#compactions.start(data, this.#turns.turn),
      'compaction/summary': (_, data) => this.#compactions.summarise(data, this.#turns.turn),
      'compaction/end': (_, data) => this.#compactions.end(data, this.#turns.turn),
      'session/end-seed': () => this.#compactions.abandon(),
    }),
  )

  /** R6, which holds only if no restart abandons the compaction later. */
  crossesCompaction({ type }: SessionEvent): boolean {
    return this.#compactions.isOpen && (type === 'turn/start' || type === 'turn/end')
  }

  /** `checkSurface` runs where DSH runs the rules that need the surface: before those of the event's own type. */
  accept(event: SessionEvent, checkSurface: Check): void {
    const rule = this.#rules.get(event.type)
    if (!rule) return
    const data = needObject(event.data, `the data of ${event.type}`)
    if (STEP_BOUND_TYPES.has(event.type)) this.#turns.needStep(event.type, data)
    checkSurface(event, data)
    rule(event, data)
    this.citations.remember(event)
  }

  #inTurn(rule: (data: JsonObject) => void): Check {
    return ({ type }, data) => {
      this.#turns.needTurn(type)
      rule(data)
    }
  }
}
