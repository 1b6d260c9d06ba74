import type { SessionEvent } from '../../events.ts'
import { type JsonObject, members } from '../../json.ts'
import { type Problem, placeOf } from '../../problem.ts'
import { Rule } from '../ids.ts'
import { sourceOf } from '../slots.ts'
import type { Turns } from '../turns.ts'
import { Citations } from './citations.ts'
import { checkCompactionEnd, checkCompactionStart, checkSummary, needCompaction } from './compactions.ts'
import { needObject } from './fields.ts'
import * as nesting from './nesting.ts'
import { Retries } from './retries.ts'
import { SubCalls } from './sub-calls.ts'

/** The rules that need the surface. This folder cannot import the fold, so the caller passes them in. */
export type SurfaceCheck = (event: SessionEvent, data: JsonObject) => void

type Check = (open: Turns, data: JsonObject, event: SessionEvent, earlier: Lifecycle) => void

const NOTHING_MORE: Check = () => {}
const STEP_BOUND_TYPES = new Set(['system/message', 'developer/message', 'assistant/attempt'])

const CHECKS = new Map(
  Object.entries<Check>({
    'turn/start': nesting.checkTurnStart,
    'turn/end': nesting.checkTurnEnd,
    'step/start': nesting.checkStepStart,
    'step/end': nesting.checkStepEnd,
    'assistant/message': nesting.checkAnnouncements,
    'tool/call': nesting.checkCall,
    'tool/result': nesting.checkResult,
    'system/message': NOTHING_MORE,
    'assistant/attempt': NOTHING_MORE,
    'developer/message': (_, data, { seq }, { citations }) => citations.checkToolAdditions(seq, data),
    'user/message': (open, data, { surfaceOp }) => {
      if (surfaceOp !== 'append' && sourceOf(data).kind === 'compact-checkpoint')
        needCompaction(open, sourceOf(data))
    },
    'request/header': (open, { header }, { type }, { retries }) => {
      retries.provider = members(members(header).config).provider
      nesting.needTurn(open, type)
      needObject(members(header).config, "a request's config")
    },
    'request/context': (open, _, { type }) => nesting.needTurn(open, type),
    'tool/ptc-dispatch-start': (open, data, { type }, { subCalls }) => {
      nesting.needTurn(open, type)
      subCalls.start(data)
    },
    'tool/ptc-dispatch': (open, data, { type }, { subCalls }) => {
      nesting.needTurn(open, type)
      subCalls.dispatch(data)
    },
    'llm/retry': (open, data, _, { retries }) => retries.schedule(open, data),
    'llm/retry-started': (_, data, __, { retries }) => retries.start(data),
    'session/title': (_, data, { seq }, { citations }) => citations.checkTitle(seq, data),
    'session/title-llm-request': (_, data, { seq }, { citations }) => citations.checkTitleRequest(seq, data),
    'command/run': (_, data, __, { citations }) => citations.runCommand(data),
    'command/done': (_, data, { seq }, { citations }) => citations.finishCommand(seq, data),
    'compaction/start': checkCompactionStart,
    'compaction/summary': checkSummary,
    'compaction/end': checkCompactionEnd,
    'compaction/prune': NOTHING_MORE,
  }),
)

/**
 * Layer R from R4 on: how each event of format v4 relates to those before it. DSH runs this layer only when it
 * opens a log, never when it appends. Nothing has to be closed at the end of a log.
 */
export class Lifecycle {
  readonly citations: Citations
  readonly subCalls: SubCalls
  readonly retries: Retries
  /**
   * The turns that start or end inside a compaction. Each is a problem only if no later restart abandons that
   * compaction.
   */
  readonly unexcused: Problem[] = []
  #excusableFrom = 0

  constructor(base?: Lifecycle) {
    this.citations = new Citations(base?.citations)
    this.subCalls = new SubCalls(base?.subCalls)
    this.retries = new Retries(base?.retries)
  }

  /** `checkSurface` runs where DSH runs the rules that need the surface: before those of the event's own type. */
  accept(open: Turns, event: SessionEvent, line: number | undefined, checkSurface?: SurfaceCheck): void {
    const { type } = event
    if (open.compaction) this.#noteCrossing(event, line)
    const check = CHECKS.get(type)
    if (!check) return
    this.citations.remember(event)
    const data = needObject(event.data, `the data of ${type}`)
    if (STEP_BOUND_TYPES.has(type)) nesting.needStep(open, type, data)
    checkSurface?.(event, data)
    check(open, data, event, this)
  }

  #noteCrossing(event: SessionEvent, line: number | undefined): void {
    const { type } = event
    if (type === 'session/end-seed') this.unexcused.length = this.#excusableFrom
    else if (type === 'compaction/start' || type === 'compaction/end')
      this.#excusableFrom = this.unexcused.length
    else if (
      (type === 'turn/start' || type === 'turn/end') &&
      this.unexcused.length === this.#excusableFrom
    ) {
      const message = `${type} comes while a compaction is open`
      this.unexcused.push({
        rule: Rule.noTurnInCompaction,
        severity: 'error',
        ...placeOf(event, line),
        message,
      })
    }
  }
}
