/** DSH checks little when a plugin appends. These laws ask what it will say later. */
import * as fc from 'fast-check'
import { encodeLog } from '../log/codec/encode.ts'
import type { EventDraft } from '../log/events.ts'
import { NEWEST_VERSION, replacedRange } from '../log/formats.ts'
import { sameJson } from '../log/json.ts'
import { type Problem, describeProblem, fail, toProblem } from '../log/problem.ts'
import { Rule } from '../log/rules/ids.ts'
import { Harms } from '../repair/harms.ts'
import { loadLog } from '../surface-fold/load.ts'
import type { InstalledDsh } from './dsh/judge.ts'
import { Counterexample, type SearchOptions, callPlugin, forAllHistories } from './search.ts'
import type { Story } from './story.ts'

export type Stage = 'the append' | 'a restart' | 'the next turn' | 'a compaction' | 'the upgrade'

/** What a plugin would append to this history. An empty list passes the history over. */
export type Appender = (story: Story) => readonly EventDraft[] | Promise<readonly EventDraft[]>

export interface SurvivalOptions extends SearchOptions {
  /** From `installedDsh`. It then decides, in the place of our rules, whether a v4 log opens and an older one upgrades. */
  readonly dsh?: InstalledDsh
}

/** A log that breaks a rule. */
export class BrokenLaw extends Counterexample {
  override readonly name = 'BrokenLaw'
  /** The rule's id, as listed in docs/load-rules.md or docs/repair.md, or `DSH` if an installed DSH refused the log. */
  readonly rule: string
  readonly stage: Stage

  constructor(stage: Stage, problem: Problem | string, story: Story) {
    const reason = typeof problem === 'string' ? `DSH says: ${problem}` : describeProblem(problem)
    super(`The log does not survive ${stage}.\n${reason}`, story)
    this.rule = typeof problem === 'string' ? 'DSH' : problem.rule
    this.stage = stage
  }
}

interface Trial {
  readonly stage: Stage
  readonly act?: (story: Story) => void
  /** What a log that opens can still do wrong, and would show at this stage. */
  readonly harms: readonly string[]
}

const PRICES = new Set<unknown>(['compaction/prune', 'compaction/summary'])

const TRIALS: readonly Trial[] = [
  { stage: 'a restart', harms: [Rule.inboxSplice, Rule.endReason] },
  // With no restart before it, the loop goes on from the turn number that it holds in memory.
  {
    stage: 'the next turn',
    act: takeNextTurn,
    harms: [Rule.blankPrompt, Rule.loneSurrogate, Rule.pairedCalls, Rule.headFirst, Rule.emptyReasoning],
  },
  {
    stage: 'a compaction',
    act: (story) => story.compact({ keep: 2 }),
    harms: [Rule.meterStep, Rule.priceRange],
  },
  { stage: 'the upgrade', harms: [] },
]

/**
 * Rejects with a `BrokenLaw` unless the story survives a restart, a next turn, a compaction and the upgrade to v4.
 * The story must be between turns, and it goes on by that turn and that compaction.
 */
export async function assertSurvives(
  story: Story,
  { dsh }: Pick<SurvivalOptions, 'dsh'> = {},
): Promise<void> {
  for (const { stage, act, harms } of TRIALS) {
    const upgrade = stage === 'the upgrade'
    const isNewest = story.header.version === NEWEST_VERSION
    if (upgrade && isNewest) return
    attempt(stage, story, () => act?.(story))

    const watcher = new Harms()
    const bytes = encodeLog(story.header, story.events, 'plain')
    const { problems } = await loadLog(bytes, { observe: watcher.observe, upgrade: true })
    const verdict = upgrade || isNewest ? await dsh?.open(story) : undefined
    const refusal = verdict
      ? !verdict.ok && verdict.error
      : problems.find(({ severity }) => upgrade || severity === 'error')
    const problem = refusal || [...problems, ...watcher.finish()].find(({ rule }) => harms.includes(rule))
    if (problem) throw new BrokenLaw(stage, problem, story)
  }
}

/** Runs `assertSurvives` on generated histories with a plugin's events at the end, and shrinks the first that fails. */
export function assertEventsSurvive(appender: Appender, options: SurvivalOptions = {}): Promise<void> {
  return forAllHistories(options, async (script) => {
    const story = script.play()
    const drafts = await callPlugin(appender, story)
    fc.pre(drafts.length > 0)
    appendAsPlugin(story, drafts)
    await assertSurvives(story.copy(), options)
    assertPriced(story, drafts)
  })
}

export function appendAsPlugin(story: Story, drafts: readonly EventDraft[]): void {
  if (drafts.length > 0) attempt('the append', story, () => story.append(...drafts.map(asAppended)))
}

/** DSH opens a log with an unpriced replacement, but its context meter goes on counting what was replaced. */
export function assertPriced(story: Story, drafts: readonly EventDraft[]): void {
  const isUnpriced = (draft: EventDraft, index: number): boolean =>
    replacedRange(draft) !== undefined &&
    draft.type !== 'system/message' &&
    !PRICES.has(drafts[index - 1]?.type)
  attempt('the append', story, () => {
    if (drafts.some(isUnpriced))
      fail(
        Rule.priceRange,
        'a replacement needs a compaction/prune directly before it, or the context meter does not fall',
      )
  })
}

/** Throws a `BrokenLaw` if DSH would not open the story's log as it is now. */
export function assertOpens(story: Story): void {
  const problem = story.history.fold.problems.find(({ severity }) => severity === 'error')
  if (problem) throw new BrokenLaw('a restart', problem, story)
}

function takeNextTurn(story: Story): void {
  const { turn } = story.history.fold.turns
  if (turn !== undefined) fail(Rule.turnStart, `the next turn would start while turn ${turn} is open`)
  story.turn('next turn')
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
    fail(Rule.losslessJson, `${type} holds a value that JSON would change, such as undefined or NaN`)
  return draft
}

function survivesJson(value: unknown): boolean {
  try {
    return sameJson(value, JSON.parse(JSON.stringify(value)))
  } catch {
    return false
  }
}
