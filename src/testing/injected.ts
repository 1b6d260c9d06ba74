/** The messages and settings that DSH's other parts add to a turn. */
import type { MessageSource } from '../log/events.ts'
import { type Writer, textBlocks } from './writer.ts'

/** A prompt that no person typed: a round of `/goal`, or that of a schedule. */
export type Sender = 'goal' | 'schedule'

/** A reading of the clock, which later turns rely on, or the report of a job, which belongs to its turn. */
export type Injected = 'time' | 'report'

/** A goal has one round here, so each begins by clearing the one before it. */
export function sourceOfPrompt(log: Writer, from: Sender | undefined, objective: string): MessageSource {
  if (from === undefined) return { kind: 'user' }
  if (from === 'schedule') return sourceOf(log, 'schedule')
  const [change, time] = [{ kind: 'goal/change', version: 1 }, log.nextTime]
  const id = log.latest('goal/change')?.data.goal?.id
  if (id)
    log.write('goal/change', { ...change, operation: 'clear', cleared: { id, revision: 2 }, clearedAt: time })
  const goal = { id: `goal_${log.nextSeq}`, revision: 1, objective, phase: 'active', maxGoalRounds: 1 }
  log.write('goal/change', {
    ...change,
    operation: 'create',
    goal,
    roundsStarted: 0,
    createdAt: time,
    updatedAt: time,
  })
  return { kind: 'goal', goalId: goal.id, revision: 1, round: 1 }
}

export function inject(log: Writer, what: Injected): void {
  const source = sourceOf(log, what === 'time' ? 'time-context' : 'tool-jobs')
  const text = what === 'time' ? `The time is ${log.nextTime}.` : log.word('report')
  log.say('user/message', log.message('user', textBlocks(text), source))
}

export function setPlanMode(log: Writer, active: boolean): void {
  if (active !== (log.latest('plan/mode')?.data.active ?? false)) log.write('plan/mode', { active })
}

function sourceOf(log: Writer, producer: string): MessageSource {
  return log.format.hasPluginKind ? { kind: 'plugin', plugin: producer } : { kind: producer }
}
