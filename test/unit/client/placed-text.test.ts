import { expect, test } from 'vitest'
import { followChange, isUntouched } from '../../../src/plugin/client/state/placed-text.ts'

/** `[` marks where our text "ours" begins. Gives that of the last draft, or undefined if it is gone. */
function after([first, ...later]) {
  let [draft, placed] = [first.replace('[', ''), [{ start: first.indexOf('['), text: 'ours' }]]
  for (const next of later) [draft, placed] = [next, followChange(placed, draft, next)]
  return placed[0] && { start: placed[0].start, isUntouched: isUntouched(draft, placed[0]) }
}

test.for([
  ['typing ahead of it moves it', ['mine\n\n[ours', 'mine too\n\nours'], { start: 10, isUntouched: true }],
  ['typing below it leaves it', ['[ours', 'ours\n\nmine'], { start: 0, isUntouched: true }],
  ['typing onto its end touches it', ['[ours', 'ours too'], { start: 0, isUntouched: false }],
  ['typing onto its start touches it', ['[ours', 'yours'], { start: 1, isUntouched: false }],
  ['deleting it ends it', ['mine\n\n[ours', 'mine'], undefined],
  ['the same words typed again are not ours', ['mine\n\n[ours', 'mine', 'mine\n\nours'], undefined],
  ['the user’s equal text does not take its place', ['ours\n\n[ours', 'ours'], undefined],
])('%s', ([, drafts, expected]) => {
  expect(after(drafts)).toEqual(expected)
})
