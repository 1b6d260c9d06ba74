import { describe, expect, test } from 'vitest'
import { LINE } from '../../support/dsh/lines.ts'
import { useDsh } from '../../support/dsh/use-dsh.ts'

/** Fails a turn before its request is made, as a model that is not set up does. */
const UNROUTABLE = `
  export function apply(ctx) {
    ctx.on('agent/request', ({ agent }, next) => {
      if (JSON.stringify(agent.session.deriveMessages()).includes('unroutable')) throw new Error('no model')
      return next()
    })
  }`

// DSH 0.2 stores a prompt only once its model is found. The wheels between them cannot ask a model for a title.
describe.runIf(LINE.name === '0.1.0')('on DSH 0.1.0', () => {
  const dsh = useDsh({ beforeBoot: (booting) => booting.addHostPlugin('unroutable', UNROUTABLE) })

  test('no title is asked for with a recalled prompt whose own turn never reached the model', async () => {
    const chat = await dsh.conversation('unroutable apple')
    expect(chat.requests()).toEqual([])

    await chat.recall('apple')
    await chat.say('banana')
    await chat.say('cherry')

    expect(chat.requests().filter(({ text }) => text.includes('apple'))).toEqual([])
    expect((await chat.projections()).title).toContain('banana')
  })
})
