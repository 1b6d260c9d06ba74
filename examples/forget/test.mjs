// Tests the very code that the plugin ships. Run it with `node examples/forget/test.mjs`.
import { assertEventsSurvive, assertInvariant, recallLaws } from 'dsh-recall-kit/testing'
import { forgetLastTurn } from './plugin.mjs'

await assertEventsSurvive(forgetLastTurn)
await assertInvariant(recallLaws.keepsCallsWhole, { plugin: forgetLastTurn })
