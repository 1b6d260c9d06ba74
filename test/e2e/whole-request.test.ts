/** Beside its messages, a request has a system prompt, tools and a catalog of skills. A recall spoils none of them. */
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { addTestPlugin } from '../support/dsh/add-plugin.ts'
import { call } from '../support/dsh/mock-model.ts'
import { eventsOf, idOf, IS_NEWEST, resend } from '../support/dsh/moves.ts'
import { expectSound } from '../support/dsh/sound.ts'
import { useDsh } from '../support/dsh/use-dsh.ts'
import { SAVED } from '../support/replies.ts'

const POLICY = 'You are in plan mode'

const dsh = useDsh({ beforeBoot: (dsh) => addTestPlugin(dsh, 'shapes') })

/** Without what DSH uploads beside the request. */
const bodyOf = ({ body }) =>
  JSON.stringify(
    Object.entries(body).filter(([key]) => !key.startsWith('dsh_')),
    undefined,
    1,
  )

const regenerated = async (chat, text: string) => (await resend(chat, await idOf(chat, text))).request

async function shaped(...commands: string[]) {
  const chat = await dsh.conversation()
  for (const command of commands) await chat.command(`/shape ${command}`)
  return chat
}

describe.runIf(IS_NEWEST)('a regenerated reply is asked for with the same body', () => {
  test('after /plan has changed the system prompt, also in the turn that told of it', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.command('/plan')
    const cherry = await chat.say('cherry')
    const damson = await chat.say('damson')
    expect(damson.body.system).not.toContain(POLICY)

    expect(bodyOf(await regenerated(chat, 'damson'))).toBe(bodyOf(damson))
    expect(bodyOf(await regenerated(chat, 'cherry'))).toBe(bodyOf(cherry))
  })

  test('after an undo has brought back the turns around such a change', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.command('/plan')
    await chat.say('cherry')
    const damson = await chat.say('damson')

    for (let round = 0; round < 2; round++) {
      await chat.recall('banana')
      await chat.say('elder')
      expect(await chat.undo()).toMatchObject(SAVED)
      expect(bodyOf(await regenerated(chat, 'damson'))).toBe(bodyOf(damson))
    }
    await expectSound(chat)
  })

  test.for(['tool', 'deferred'])('after DSH has announced a %s, also in the turn that did', async (kind) => {
    const chat = await dsh.conversation('apple')
    await chat.command(`/shape ${kind} peeler`)
    const banana = await chat.say('banana')
    const cherry = await chat.say('cherry')
    expect(bodyOf(cherry)).toContain('tool_addition')

    expect(bodyOf(await regenerated(chat, 'cherry'))).toBe(bodyOf(cherry))
    for (let retry = 0; retry < 2; retry++)
      expect(bodyOf(await regenerated(chat, 'banana'))).toBe(bodyOf(banana))
    await expectSound(chat)
  })
})

describe.runIf(IS_NEWEST)('on DSH 0.2', () => {
  test('every deferred tool is still announced once one of several announcements is recalled', async () => {
    const chat = await dsh.conversation('apple')
    for (const [tool, prompt] of Object.entries({ peeler: 'banana', stoner: 'cherry' })) {
      await chat.command(`/shape deferred ${tool}`)
      await chat.say(prompt)
    }
    await chat.recall('cherry')

    const blocks = (await chat.say('damson')).body.messages.flatMap(({ content }) => content)
    expect(blocks.flatMap(({ tool }) => tool?.name ?? [])).toEqual(['peeler', 'stoner'])
  })

  test('a deferred tool that comes after a recall is announced', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.recall('banana')
    await chat.command('/shape deferred peeler')

    expect(bodyOf(await chat.say('cherry'))).toContain('tool_addition')
  })

  test('a compaction that DSH has not acted on yet still starts a new series after a recall', async () => {
    const chat = await dsh.conversation('apple', 'banana')
    await chat.say('cherry')
    await chat.compact()
    await chat.recall('cherry')
    await chat.say('damson')

    expect((await eventsOf(chat, 'request/header')).at(-1).data.reason).toBe('series')
  })

  test('a turn whose only tool is one that we do not know leaves the line about files, and is named', async () => {
    const chat = await shaped('tool mcp__files__move')
    dsh.model.on('banana', call('mcp__files__move', {}))
    for (const prompt of ['apple', 'banana']) await chat.say(prompt)

    expect((await chat.preview('banana')).value.stays.tools).toEqual(['mcp__files__move'])
    expect((await regenerated(chat, 'banana')).text).toContain('Files may have changed')
  })
})

describe('the catalog of skills', () => {
  async function addSkill(name: string) {
    const folder = join(dsh.project, '.dsh/skills', name)
    await mkdir(folder, { recursive: true })
    await writeFile(
      join(folder, 'SKILL.md'),
      `---\nname: ${name}\ndescription: Says $& to ${name}\n---\nSay hello.\n`,
    )
    onTestFinished(() => rm(folder, { recursive: true }))
  }
  const catalogsIn = ({ messages }) =>
    messages.filter((message) => JSON.stringify(message).includes('<available_skills>'))

  /** DSH notices a new skill a moment after it is written. */
  async function askUntil(ask, skill: string) {
    await expect.poll(async () => (await ask()).text).toContain(`to ${skill}`)
  }

  test('keeps its instructions when the first message is regenerated, and lists the skills of now', async () => {
    await addSkill('greet')
    let chat
    await askUntil(async () => (chat = await dsh.conversation()).say('apple'), 'greet')
    const [first] = chat.requests('chat')

    const again = await regenerated(chat, 'apple')
    expect(catalogsIn(again)).toEqual(catalogsIn(first))
    expect(IS_NEWEST && bodyOf(again)).toBe(IS_NEWEST && bodyOf(first))

    await addSkill('wave')
    await askUntil(() => regenerated(chat, 'apple'), 'wave')
    const { text } = chat.requests('chat').at(-1)
    expect(text).toMatch(/A skill is a reusable set.*Says \$&(amp;)? to wave.*before taking task actions/)
    expect(text).not.toContain('catalog changed')
  })

  test('is still said to have changed where the model has an earlier one', async () => {
    await addSkill('nod')
    let chat
    await askUntil(async () => (chat = await dsh.conversation()).say('apple'), 'nod')
    await addSkill('bow')
    await askUntil(() => chat.say('banana'), 'bow')

    expect((await regenerated(chat, 'banana')).text).toMatch(/A skill is a reusable set.*catalog changed/)
  })
})

describe.runIf(IS_NEWEST)('with a shape that DSH has after 0.2.1', () => {
  test('the model is told of plan mode again once the section that told of it is recalled', async () => {
    const chat = await shaped('sections')
    for (const prompt of ['apple', 'banana']) await chat.say(prompt)
    await chat.command('/plan')
    await chat.say('cherry')

    expect(await chat.recall('banana')).toMatchObject(SAVED)
    expect(await chat.say('damson')).toMatchObject({
      prompts: ['apple', 'damson'],
      text: expect.stringContaining(POLICY),
    })
    expect(await chat.undo()).toMatchObject(SAVED)
    expect((await chat.say('elder')).text).toContain(POLICY)
    await expectSound(chat)
  })

  test('the session leaves a worktree that a recalled turn entered, and an undo enters it again', async () => {
    const worktree = join(dsh.home, 'worktree')
    const chat = await shaped(`worktree ${worktree}`)
    dsh.model.on('banana', call('enter_worktree', {}))
    for (const prompt of ['apple', 'banana']) await chat.say(prompt)

    await chat.recall('banana')
    await chat.undo()

    const moves = await eventsOf(chat, 'workspace-root/change')
    expect(moves.map(({ data }) => data.cwd)).toEqual([worktree, dsh.project, worktree])
  })

  test('the last to-do list in the log, which a reminder quotes, is never a recalled one', async () => {
    dsh.model.on('banana', call('todo_write', { todos: [{ content: 'Peel it', status: 'pending' }] }))
    const chat = await dsh.conversation('apple', 'banana', 'cherry')

    await chat.recall('banana')

    expect((await eventsOf(chat, 'todo/write')).at(-1).data.todos).toEqual([])
  })

  test('a message from a chat app is recalled by itself, and comes back', async () => {
    const chat = await dsh.conversation('apple')
    await chat.command('/shape im banana')
    await expect.poll(() => chat.requests('chat').at(-1).prompt).toBe('banana')
    await chat.idle()
    const messageId = (await eventsOf(chat, 'user/message')).find(({ data }) => data.source.kind === 'im')
      .data.id

    expect((await chat.post('/recall/preview', { messageId })).value).toMatchObject({ promptSource: 'im' })
    expect(await chat.post('/recall', { messageId })).toMatchObject(SAVED)
    expect((await chat.say('cherry')).prompts).toEqual(['apple', 'cherry'])
    await chat.undo()
    expect((await chat.say('damson')).prompts).toEqual(['apple', 'banana', 'damson'])
  })
})
