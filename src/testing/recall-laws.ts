/** What this package promises of a recall, written as invariants that anyone can run or imitate. */
import assert from 'node:assert/strict'
import { gistOf } from '../conversation/parts.ts'
import { conversationOf } from '../conversation/transcript.ts'
import { messageOf, textOf, toolCallsOf, toolResultOf } from '../log/messages.ts'
import { isRecallable } from '../recall/tree/prompts.ts'
import { isTombstone } from '../recall/tree/replacements.ts'
import { originalId } from '../recall/format/tombstone.ts'
import type { Invariant } from './invariants.ts'
import type { Story } from './story.ts'
import { madeUpWords } from './writer.ts'

export const recallLaws = {
  /** The model has no word of a message that was taken back or dropped, not even in a summary. */
  leavesNoTrace: ({ events, history, messages }: Story): void => {
    const isRecalled = (seq: number): boolean => {
      const remover = history.visibility.removerOf(seq)
      return remover !== undefined && (isTombstone(remover) || remover.kind === 'drop')
    }
    const recalled = events.filter((event) => isRecallable(event) && isRecalled(event.seq))
    const known = new Set(madeUpWords(messages))
    const leaked = madeUpWords(recalled.flatMap((event) => messageOf(event) ?? [])).filter((word) =>
      known.has(word),
    )
    assert.deepEqual(leaked, [], `The model still has ${leaked.join(', ')}.`)
  },

  /** People can read each prompt and reply that the model has. */
  showsWhatModelHas: ({ history, messages }: Story): void => {
    const content = conversationOf(history).entries.map(({ said }) => (said ? gistOf(said) : ''))
    const shown = new Set(madeUpWords([{ content }]))
    const spoken = messages.filter(({ source }) => source.kind === 'user' || source.kind === 'model')
    const texts = spoken.map((message) => ({ content: textOf(message.content) }))
    const unseen = madeUpWords(texts).filter((word) => !shown.has(word))
    assert.deepEqual(unseen, [], `The model has ${unseen.join(', ')}, but people are not shown that.`)
  },

  /** Each tool call is followed by its result, as providers demand. */
  keepsCallsWhole: ({ messages }: Story): void => {
    let waiting: string[] = []
    for (const message of messages) {
      assert.equal(toolResultOf(message)?.callId, waiting.shift(), 'A tool call is parted from its result.')
      if (message.role === 'assistant') waiting = toolCallsOf(message).map(({ id }) => id)
    }
    assert.deepEqual(waiting, [], 'A tool call has no result.')
  },

  /** To recall the first message, and undo that, gives the model all of its conversation back. */
  undoGivesBack: (story: Story): void => {
    const [first] = story.history.visibility.prompts
    if (first) assert.deepEqual(modelHistoryOf(story.copy().recall(first.seq).undo()), modelHistoryOf(story))
  },
} satisfies Record<string, Invariant>

/** Without what DSH sends afresh, and the lines that only mark the place of a recall. */
function modelHistoryOf({ nodes, history }: Story): string[][] {
  const marks = new Set(history.visibility.tombstones.map(({ seq }) => seq))
  return nodes
    .filter(({ seq, message: { role } }) => !marks.has(seq) && role !== 'system' && role !== 'developer')
    .map(({ message }) => [originalId(message.id), textOf((toolResultOf(message) ?? message).content)])
    .filter(([, text]) => !text?.startsWith('<system-reminder>'))
}
