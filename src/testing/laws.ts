/** DSH checks little when a plugin appends. These laws ask what it will say later. */
import * as fc from 'fast-check'
import { encodeLog } from '../log/codec/encode.ts'
import type { EventDraft } from '../log/events.ts'
import { sameJson } from '../log/json.ts'
import { type Problem, describeProblem, fail, toProblem } from '../log/problem.ts'
import { Harms } from '../repair/harms.ts'
import { loadLog } from '../surface-fold/load.ts'
import { type HistoryOptions, histories } from './arbitraries.ts'
import type { Story } from './story.ts'

export type Stage = 'the append' | 'a restart' | 'the next turn' | 'a compaction' | 'the upgrade'

/** What a plugin would append to this history. An empty list passes the history over. */
export type Appender = (story: Story) => readonly EventDraft[] | Promise<readonly EventDraft[]>

export interface SurvivalOptions extends HistoryOptions {
  /** The default is 100. */
  readonly numRuns?: number
  /** The default is fixed, so that a test gives the same verdict every time. */
  readonly seed?: number
}

/** A log that breaks a rule. The message holds the story that leads there. */
export class BrokenLaw extends Error {
  override readonly name = 'BrokenLaw'
  /** The rule's id, as listed in docs/load-rules.md. */
  readonly rule: string
  readonly stage: Stage
  /** The calls that build the log, as code. */
  readonly story: string

  constructor(stage: Stage, problem: Problem, story: Story) {
    super(`The log does not survive ${stage}.\n${describeProblem(problem)}\n\n${story.toString()}`)
    this.rule = problem.rule
    this.stage = stage
    this.story = story.toString()
  }
}

/** At each stage the log has to open, and be free of the harms that would show by then. */
const STAGES: readonly { stage: Stage; act?: (story: Story) => void; harms: RegExp }[] = [
  { stage: 'a restart', harms: /^H6$/ },
  // With no restart before it, the loop goes on from the turn number that it holds in memory.
  { stage: 'the next turn', act: (story) => story.turn('next turn'), harms: /^H[345]$/ },
  { stage: 'a compaction', act: (story) => story.compact({ keep: 2 }), harms: /^H/ },
  { stage: 'the upgrade', harms: /./ },
]

/**
 * Rejects with a `BrokenLaw` unless the story survives a restart, a next turn, a compaction and the upgrade to v4.
 * The story must be between turns, and it goes on by that turn and that compaction.
 */
export async function assertSurvives(story: Story): Promise<void> {
  for (const { stage, act, harms } of STAGES) {
    attempt(stage, story, () => act?.(story))
    const watcher = new Harms()
    const { problems } = await loadLog(encodeLog(story.header, story.events, 'plain'), watcher)
    const problem = problems[0] ?? watcher.finish().find(({ rule }) => harms.test(rule))
    if (problem) throw new BrokenLaw(stage, problem, story)
  }
}

/** Runs `assertSurvives` on generated histories with a plugin's events at the end, and shrinks the first that fails. */
export async function assertEventsSurvive(appender: Appender, options: SurvivalOptions = {}): Promise<void> {
  const { numRuns = 100, seed = 1 } = options
  const survives = fc.asyncProperty(histories(options), async (script) => {
    const story = script.play()
    const drafts = await appender(story)
    fc.pre(drafts.length > 0)
    attempt('the append', story, () => story.append(...drafts.map(asAppended)))
    await assertSurvives(story)
  })
  await fc.assert(survives, { numRuns, seed }).catch((error: Error) => {
    throw error.cause instanceof BrokenLaw ? error.cause : error
  })
}

function attempt(stage: Stage, story: Story, act: () => void): void {
  try {
    act()
  } catch (error) {
    throw new BrokenLaw(stage, toProblem(error), story)
  }
}

/** `Session.append` takes these four members and no other, so a plugin cannot mark its event as ignorable. */
function asAppended({ type, data, surfaceOp, sourceEventSeqs }: EventDraft): EventDraft {
  const draft = { type, data, ...(surfaceOp && { surfaceOp }), ...(sourceEventSeqs && { sourceEventSeqs }) }
  if (!survivesJson(draft))
    fail('L1', `${type} holds a value that JSON would change, such as undefined or NaN`)
  return draft
}

function survivesJson(value: unknown): boolean {
  try {
    return sameJson(value, JSON.parse(JSON.stringify(value)))
  } catch {
    return false
  }
}
