/**
 * The rules of nesting: a turn holds steps, and a step holds its tool calls from their announcement to their results.
 * Each check gets what was open just before its event.
 */
import type { SessionEvent } from '../../events.ts'
import { type JsonObject, isList, isObject, members } from '../../json.ts'
import { fail, show } from '../../problem.ts'
import { isNotStartedCloser } from '../closers.ts'
import { Rule } from '../ids.ts'
import type { Turns } from '../turns.ts'
import { needText } from './fields.ts'

export function needTurn(open: Turns, name: string): void {
  if (open.turn === undefined) fail(Rule.inOpenTurn, `${name} stands outside any turn`)
}

export function needStep(open: Turns, name: string, { turn, step }: JsonObject): void {
  if (open.step !== undefined && turn === open.turn && step === open.step) return
  fail(Rule.inOpenStep, `${name} names turn ${show(turn)}, step ${show(step)}, but ${describe(open)}`)
}

export function checkTurnStart(open: Turns, { turn }: JsonObject): void {
  if (open.turn !== undefined) fail(Rule.turnStart, `turn ${show(turn)} starts, but ${describe(open)}`)
  if (turn !== open.lastTurn + 1)
    fail(Rule.turnStart, `turn ${show(turn)} starts where turn ${open.lastTurn + 1} should`)
}

export function checkTurnEnd(open: Turns, { turn }: JsonObject): void {
  if (!isBetweenSteps(open, turn)) fail(Rule.turnEnd, `turn ${show(turn)} ends, but ${describe(open)}`)
}

export function checkStepStart(open: Turns, { turn, step }: JsonObject): void {
  if (!isBetweenSteps(open, turn))
    fail(Rule.stepStart, `a step of turn ${show(turn)} starts, but ${describe(open)}`)
  if (step !== open.lastStep + 1)
    fail(Rule.stepStart, `step ${show(step)} starts where step ${open.lastStep + 1} should`)
}

export function checkStepEnd(open: Turns, data: JsonObject): void {
  needStep(open, 'step/end', data)
  for (const id of open.calls.keys())
    fail(Rule.callAnswered, `the step ends, but tool call ${show(id)} has no result`)
}

export function checkAnnouncements(open: Turns, data: JsonObject): void {
  needStep(open, 'assistant/message', data)
  const { content } = members(data.message)
  if (!isList(content) || !content.every(isObject))
    fail(Rule.uniqueCall, "a reply's content must be a list of objects")
  let ids: Set<string> | undefined
  for (const block of content) {
    if (block.type !== 'tool-call') continue
    const id = needText(block.id, "a tool call's id")
    if (open.calls.has(id) || ids?.has(id)) fail(Rule.uniqueCall, `tool call ${show(id)} is announced twice`)
    ids = (ids ?? new Set<string>()).add(id)
  }
}

export function checkCall(open: Turns, data: JsonObject): void {
  needStep(open, 'tool/call', data)
  const id = needText(data.callId, 'callId')
  const { block, startSeq } =
    open.calls.get(id) ?? fail(Rule.callAnnounced, `no reply announced tool call ${show(id)}`)
  if (startSeq !== undefined) fail(Rule.callAsAnnounced, `tool call ${show(id)} starts twice`)
  if (block.name !== data.name || block.arguments !== data.arguments)
    fail(Rule.callAsAnnounced, `tool call ${show(id)} differs from the one that the reply announced`)
}

export function checkResult(open: Turns, data: JsonObject, event: SessionEvent): void {
  if (event.surfaceOp !== 'append') return needTurn(open, 'a rewritten tool/result')
  needStep(open, 'tool/result', data)
  const id = needText(members(data.message).toolCallId, 'toolCallId')
  const call =
    open.calls.get(id) ?? fail(Rule.callAnnounced, `no tool call ${show(id)} is waiting for a result`)
  if (call.startSeq === undefined && !isNotStartedCloser(event, id))
    fail(Rule.callStarted, `tool call ${show(id)} has a result but never started`)
}

function isBetweenSteps(open: Turns, turn: unknown): boolean {
  return open.turn !== undefined && turn === open.turn && open.step === undefined
}

function describe({ turn, step }: Turns): string {
  if (turn === undefined) return 'no turn is open'
  return `turn ${turn} is open${step === undefined ? ' with no step' : ` at step ${step}`}`
}
