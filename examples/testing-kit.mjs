// Would DSH open a session again after this plugin has written to it? Run it with `node examples/testing-kit.mjs`.
import { assertEventsSurvive } from 'dsh-recall-kit/testing'

// What dsh-recall 0.3.0 appends on DSH 0.2 to take back the last message: an empty system message.
function tombstone({ nodes, events }) {
  const { seq } = nodes.at(-1)
  const { turn, step } = events.findLast(({ type }) => type === 'step/start').data
  const message = {
    id: `recall-${events.length}-${seq}`,
    role: 'system',
    content: [],
    source: { kind: 'system-prompt' },
  }
  const data = { turn, step, recall: { boundary: seq, end: seq }, message }
  return [
    {
      type: 'system/message',
      data,
      surfaceOp: { op: 'replace', startSeq: seq, endSeq: seq },
      sourceEventSeqs: [seq],
    },
  ]
}

await assertEventsSurvive(tombstone, { versions: [4] })
