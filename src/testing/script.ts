import { attachmentsOf, bodyOf } from '../recall/format/dropped-content.ts'
import type { Droppable } from '../recall/tree/drops.ts'
import { isPrompt, isRecallable } from '../recall/tree/prompts.ts'
import type { CompactOptions } from './compaction.ts'
import type { TurnOptions } from './loop.ts'
import { type RecallOptions, type Story, type Version, story } from './story.ts'

/**
 * One thing that happens. `pick` counts back from the newest of whatever fits at that point, and a move that
 * finds nothing is passed over. So any list of moves is a valid history, and any move can be shrunk away.
 */
export type Move =
  | { readonly kind: 'turn'; readonly text: string; readonly options: TurnOptions }
  | { readonly kind: 'compact'; readonly options: CompactOptions }
  | { readonly kind: 'restart' | 'rename' | 'plugin' }
  | ({ readonly kind: 'recall' | 'recall-reply' | 'undo' | 'switch'; readonly pick: number } & RecallOptions)
  | ({
      readonly kind: 'drop-turn' | 'drop-output' | 'drop-attachment' | 'put-back'
      readonly pick: number
    } & Pick<RecallOptions, 'crash'>)
  | {
      readonly kind: 'offload' | 'fork' | 'branch' | 'rewind' | 'delete-turn' | 'edit'
      readonly pick: number
    }

/** A generated history. It never changes, and it prints as the story that it plays. */
export class Script {
  readonly version: Version
  readonly moves: readonly Move[]

  constructor(version: Version, moves: readonly Move[]) {
    this.version = version
    this.moves = moves
  }

  /** A new story, with no turn left open. `afterMove` sees it after each move. */
  play(afterMove?: (story: Story, move: Move) => void): Story {
    let told = story(this.version)
    for (const step of this.steps(told)) {
      told = step.story
      afterMove?.(told, step.move)
    }
    return told
  }

  /** Makes the moves one at a time. It is the same story that grows, until a fork takes its place. */
  *steps(told = story(this.version)): Generator<{ story: Story; move: Move }> {
    for (const [index, move] of this.moves.entries()) {
      told = make(told, move, index + 1)
      yield { story: told, move }
    }
  }

  toString(): string {
    let told = story(this.version)
    try {
      for (const step of this.steps(told)) told = step.story
    } catch {
      // The property has reported this failure, and the story ends with the call that caused it.
    }
    return told.toString()
  }
}

/** Each text begins with a word of its own, made from the move's number. */
function make(story: Story, move: Move, number: number): Story {
  const pick = <Choice>(choices: readonly Choice[], act: (choice: Choice) => Story): Story => {
    const choice = 'pick' in move ? choices.at(-1 - (move.pick % choices.length)) : undefined
    return choice === undefined ? story : act(choice)
  }
  switch (move.kind) {
    case 'turn': {
      const { steer, end } = move.options
      const steering = steer === undefined ? {} : { steer: `steer-${number} ${steer}`.trimEnd() }
      story.turn(`prompt-${number} ${move.text}`.trimEnd(), { ...move.options, ...steering })
      return end === 'open' ? story.restart() : story
    }
    case 'compact':
      return story.compact(move.options)
    case 'plugin':
      return story
    case 'restart':
      return story.restart()
    case 'rename':
      return story.rename(`title-${number}`)
    case 'offload':
      return story.offload(move.pick + 1)
    case 'recall':
    case 'recall-reply':
      return pick(visibleMessages(story, move.kind), (seq) => {
        const fits = move.betweenTurns && story.plan({ boundary: seq }, { turn: undefined }).ok
        return story.recall(seq, { crash: move.crash, ...(fits && { betweenTurns: true }) })
      })
    case 'undo': {
      const seqs = story.history.visibility.tombstones.map(({ seq }) => seq)
      return pick(seqs, (seq) => story.undo(seq, { crash: move.crash }))
    }
    case 'switch': {
      const seqs = story.history.visibility.allAttempts.flatMap(({ seq, current }) => (current ? [] : seq))
      return pick(seqs, (seq) => story.switchTo(seq, { crash: move.crash }))
    }
    case 'drop-turn':
    case 'drop-output':
    case 'drop-attachment':
      return pick(droppableParts(story, move.kind), ({ seq, attachment }) =>
        story.drop(seq, { attachment, crash: move.crash }),
      )
    case 'put-back':
      return pick(droppedParts(story), ({ seq, attachment }) =>
        story.putBack(seq, { attachment, crash: move.crash }),
      )
    case 'branch':
      return pick(forkPoints(story), (seq) => withBranchTitle(story.fork(seq)))
    case 'fork':
      return pick(forkPoints(story), (seq) => story.fork(seq))
    case 'rewind':
      return pick(promptSeqs(story), (seq) => story.rewind(seq))
    case 'delete-turn':
      return pick(promptSeqs(story), (seq) => story.deleteTurn(seq))
    case 'edit':
      return pick(promptSeqs(story), (seq) => story.edit(seq, `edit-${number}`))
  }
}

/** What is part of the conversation and not dropped yet, also if only a summary still tells of it. */
function droppableParts({ history }: Story, kind: Move['kind']): Droppable[] {
  const { visibility } = history
  const messages = history.events.filter(
    (event) =>
      (isPrompt(event) || event.type === 'tool/result') &&
      event.surfaceOp === 'append' &&
      visibility.isVisible(event.seq),
  )
  return messages
    .flatMap(({ seq, type }): Droppable[] => {
      if (kind !== 'drop-attachment')
        return (kind === 'drop-output') === (type === 'tool/result') ? [{ seq }] : []
      const message = history.messageAt(seq)
      return attachmentsOf(message ? bodyOf(message) : []).map(({ index }) => ({ seq, attachment: index }))
    })
    .filter((part) => !visibility.drops.of(part))
}

function droppedParts({ history: { visibility } }: Story): Droppable[] {
  return visibility.drops.inForce.filter(({ seq }) => !visibility.isCut(seq))
}

/** DSH's page names a branch after its parent, and stores that as if the user had typed it. */
function withBranchTitle(fork: Story): Story {
  const title = fork.history.titles.at(-1)?.data.title
  return title === undefined ? fork : fork.rename(`${title} (1)`)
}

/** An edited message goes by the seq of the original. */
function promptSeqs({ prompts }: Story): number[] {
  return prompts.map(({ origin }) => origin)
}

function visibleMessages({ events, history }: Story, kind: string): number[] {
  return events
    .filter((event) => isRecallable(event) && isPrompt(event) === (kind === 'recall'))
    .map(({ seq }) => seq)
    .filter((seq) => history.visibility.stands(seq))
}

/** The end of each turn and of the log; from v2 also a tool call that is under way. */
function forkPoints({ events, history }: Story): number[] {
  return events
    .filter(
      ({ type, seq }) =>
        type === 'turn/end' ||
        seq === events.length - 1 ||
        (type === 'tool/call' && history.format.marksSeed && !history.visibility.isOwn(seq)),
    )
    .map(({ seq }) => seq)
}
