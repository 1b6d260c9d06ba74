/** The law of every reader and route: no word that was taken out appears, and every word that stands does. */
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { contextOf } from '../../src/conversation/context.ts'
import { promptTreeOf } from '../../src/conversation/prompt-tree.ts'
import { isTakenBack } from '../../src/conversation/taken-back.ts'
import { exportLog, historyOf, listSessions, replayLog, searchLogs } from '../../src/offline/index.ts'
import { listAttempts, listPrompts, readMessages } from '../../src/plugin/host/reading.ts'
import { previewRecall } from '../../src/recall/index.ts'
import { Script, histories, story as tell } from '../../src/testing/index.ts'
import { scratchHome } from '../support/home.ts'
import { runs } from '../support/property.ts'
import { PlainModel } from './plain-model.ts'
import { messageIn } from './transcript.ts'

/** Each generated prompt, reply and edit has a word that no other message has. */
const wordsIn = (value): string[] => [
  ...new Set(JSON.stringify(value).match(/(?:prompt|steer|reply|edit)-\d+/g)),
]

const outputsIn = (value): string[] => JSON.stringify(value).match(/output-\d+/g) ?? []

/** A generated history, which sometimes ends as DSH's page leaves a new branch: with "(1)" added to its title. */
const stories = fc
  .tuple(histories({ otherPlugins: true, drops: true, maxMoves: 14 }), fc.nat(14))
  .map(([script, branchAt]) => {
    // The plain model does not know a drop whose write was torn.
    const whole = script.moves.map((move) =>
      /drop|put/.test(move.kind) ? { ...move, crash: undefined } : move,
    )
    let moves = 0
    return new Script(script.version, whole).play((story) => {
      const title = story.events.findLast(({ type }) => type === 'session/title')?.data.title
      if (moves++ === branchAt && title) story.rename(`${title} (1)`)
    })
  })

/** What the plain model, which imports nothing of ours, says of the words. */
function wordsOf({ events }) {
  const model = new PlainModel(events)
  const ofRows = (seqs: number[]) =>
    wordsIn(seqs.filter((seq) => !model.isDeleted(seq)).map((seq) => messageIn(events[model.rowOf(seq)])))
  const all = wordsIn(events.filter(({ surfaceOp }) => surfaceOp).map(messageIn))
  const standing = ofRows(model.messages.filter((seq) => model.stands(seq)))
  const results = events.filter(({ type, surfaceOp }) => type === 'tool/result' && surfaceOp === 'append')
  const inSomeAttempt = ofRows(model.messages)
  return {
    model,
    ofRows,
    all,
    standing,
    droppedOutputs: outputsIn(results.filter(({ seq }) => model.isDropped(seq))),
    hidden: all.filter((word) => !standing.includes(word)),
    inNoAttempt: all.filter((word) => !inSomeAttempt.includes(word)),
  }
}

/** The summary that comes back has the words that the edit took out. */
const editedUnderSummary = tell()
  .turn('prompt-1')
  .turn('prompt-2')
  .compact()
  .drop('prompt-2')
  .edit('prompt-1', 'edit-3')
  .putBack('prompt-2')

/** And so has a summary that is made of that one. */
const summarisedAgain = editedUnderSummary.copy().turn('prompt-4').compact()

const among = (words: string[], value) => wordsIn(value).filter((word) => words.includes(word))

test('each reader of a stored log shows the words that stand, and no others', async () => {
  const seen = new Set()
  const property = fc.asyncProperty(stories, async (story) => {
    const { home, store } = scratchHome()
    const file = store(story, { encoding: 'plain' })
    const { model, ofRows, all, standing, hidden, droppedOutputs } = wordsOf(story)

    for (const format of ['md', 'json', 'html'] as const) {
      const exported = async (includeRecalled) => [
        ...(await exportLog(file, { format, includeRecalled })).text,
      ]
      const text = await exported(false)
      expect(wordsIn(text).sort(), format).toEqual(standing.toSorted())
      expect(
        outputsIn(text).filter((word) => droppedOutputs.includes(word)),
        format,
      ).toEqual([])
      expect(wordsIn(await exported(true)).sort(), `${format}, with recalled text`).toEqual(all.toSorted())
    }

    const search = (pattern) => Array.fromAsync(searchLogs(pattern, { logs: [file], threads: 1 }))
    const anyOf = (words) => new RegExp(`\\b(?:${words.join('|') || 'no such word'})\\b`)
    expect(await search(anyOf([...hidden, ...droppedOutputs])), 'search').toEqual([])
    const found = await search(anyOf(standing))
    // A snippet may end within a word's number.
    const whole = JSON.stringify(found).replaceAll(/-\d+…/g, '')
    expect(wordsIn(whole).sort(), 'search').toEqual(standing.toSorted())

    const { entries } = await historyOf(file)
    const current = entries.filter(({ kind, visible }) => visible && (kind === 'prompt' || kind === 'edit'))
    expect(wordsIn(current).sort(), 'history').toEqual(
      ofRows(model.prompts.filter((seq) => model.stands(seq))).sort(),
    )
    expect(among(hidden, await listSessions({ home })), 'list').toEqual([])
    // A replay is what the model gets, and a summary that comes back to the model is as it was written.
    const { visibility } = story.history
    const sent = (await replayLog(file)).nodes.filter(
      ({ seq }) => !visibility.summarisesChanged(visibility.originalOf(seq)),
    )
    expect(
      among(
        hidden,
        sent.map(({ message }) => message),
      ),
      'replay',
    ).toEqual([])
    for (const { kind } of entries) seen.add(kind)
  })
  const withEveryChange = tell().turn('prompt-1').turn('prompt-2').turn('prompt-3').turn('prompt-4')
  withEveryChange.deleteTurn('prompt-2').edit('prompt-3', 'edit-5').recall('prompt-4').undo().compact()
  await fc.assert(property, {
    ...runs(60),
    examples: [[withEveryChange], [editedUnderSummary], [summarisedAgain]],
  })
  expect([...seen]).toEqual(expect.arrayContaining(['recall', 'undo', 'cut', 'edit', 'compaction', 'drop']))
})

test('each route shows the words of the attempt that was asked for, and none that is out of every attempt', async () => {
  const property = fc.asyncProperty(stories, async (story) => {
    const { events, history } = story
    const { model, ofRows, hidden, inNoAttempt, droppedOutputs } = wordsOf(story)
    const undropped = (seqs: number[]) => seqs.filter((seq) => !model.isDropped(seq))
    expect(among(hidden, contextOf(history)), 'context').toEqual([])
    const tree = promptTreeOf(history)
    expect(among(inNoAttempt, tree), 'tree').toEqual([])
    expect(wordsIn(tree.map(({ text }) => text)), 'tree').toEqual(ofRows([...model.attempts.keys()]))
    const typed = model.prompts.filter((seq) => messageIn(events[seq]).source.kind === 'user')
    expect(wordsIn(listPrompts(history)).sort(), 'prompts').toEqual(ofRows(undropped(typed)).sort())

    // Where a write is torn beside a deleted turn, the plain model cannot tell on which side of that turn it ends.
    const isTorn = events.some(({ type, data }) => type === 'turn/end' && data.reason.kind === 'interrupted')
    const knowsParents = !isTorn || !model.messages.some((seq) => model.isDeleted(seq))
    for (const [seq, { parent, left }] of model.attempts) {
      const messageId = messageIn(events[seq]).id
      const read = readMessages(history, { sessionId: '', messageId })
      const listed = listAttempts(history, { messageId })
      const previews = [{ messageId }, { messageId, switch: true }].map((it) => previewRecall(history, it))
      expect(among(inNoAttempt, [read, listed, previews])).toEqual([])
      if (model.isDeleted(seq)) continue

      expect(wordsIn(read), 'read').toEqual(ofRows(undropped(left.rows.slice(left.rows.indexOf(seq)))))
      expect(
        outputsIn(read).filter((word) => droppedOutputs.includes(word)),
        'read',
      ).toEqual([])
      const siblings = [...model.attempts].filter(([, other]) => other.parent === parent)
      const judged = knowsParents ? wordsIn(listed) : among(ofRows([seq]), listed)
      expect(judged, 'attempts').toEqual(ofRows(knowsParents ? siblings.map(([other]) => other) : [seq]))
      const turns = undropped(model.promptsOf(left)).filter(
        (other) => other >= seq && !model.isDeleted(other),
      )
      expect(listed.value.find((it) => it.messageId === messageId).turns).toBe(turns.length)
    }
    for (const boundary of model.tombstones)
      expect(among(inNoAttempt, readMessages(history, { sessionId: '', boundary })), 'Show').toEqual([])
  })
  await fc.assert(property, runs(150))
})

test('the events that may be uploaded hold the words that stand, no others, and no copy', async () => {
  const property = fc.asyncProperty(stories, async (story) => {
    const { model, ofRows, all, standing, droppedOutputs } = wordsOf(story)
    const allowed = story.events.filter(({ seq }) => !isTakenBack(story.history, seq))

    // A message is withheld whole if one of its attachments is dropped.
    const inPart = story.history.visibility.drops.inForce.filter(({ attachment }) => attachment !== undefined)
    const withheld = ofRows(inPart.map(({ seq }) => seq).filter((seq) => model.messages.includes(seq)))
    const others = (words: string[]) => words.filter((word) => !withheld.includes(word)).sort()
    expect(others(among(all, allowed))).toEqual(others(standing))
    expect(outputsIn(allowed).filter((word) => droppedOutputs.includes(word))).toEqual([])
    expect(JSON.stringify(allowed)).not.toContain('recall-copy:')
  })
  await fc.assert(property, { ...runs(150), examples: [[editedUnderSummary], [summarisedAgain]] })
})
