/** What the tests of the plugin's host half do to a conversation, beyond what `Conversation` does. */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { SAVED } from '../replies.ts'
import { LINE } from './lines.ts'

/** DSH 0.2 has most of what a recall must take care of, and is the only line on which it leaves no trace. */
export const IS_NEWEST = LINE.name === '0.2'

export const IMAGE = {
  type: 'image',
  mediaType: 'image/png',
  name: 'dot.png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
}

/** The id of the newest message that a person sent with `text` in it. A copy is none. */
export async function idOf(chat, text: string) {
  const isIt = ({ type, data }) =>
    type === 'user/message' &&
    data.source.kind === 'user' &&
    !data.id.startsWith('recall') &&
    data.content.some((block) => block.text?.includes(text))
  return (await chat.events()).findLast(isIt).data.id
}

/** Regenerates or edits, waits for the turn, and gives the new message's id and the turn's first request. */
export async function resend(chat, messageId: string, how: true | { text: string } = true, options = {}) {
  const before = chat.requests('chat').length
  const reply = await chat.post('/recall', { messageId, resend: how, ...options })
  expect(reply).toMatchObject(SAVED)
  await chat.idle()
  const request = chat.requests('chat')[before]
  expect(request.fault).toBeUndefined()
  return { id: reply.value.sent, request }
}

/** Adds settings and further models to the mock's provider. */
export async function configureModels(dsh, settings: object, models: object[] = []) {
  const rows = JSON.parse(await readFile(join(dsh.home, 'cordis.patch.yml'), 'utf8'))
  const { id, config } = rows.find((row) => row.id === 'llm-deepseek')
  const added = models.map((model) => ({ ...config.models[0], ...model }))
  await dsh.addRow({ id, config: { ...config, ...settings, models: [...config.models, ...added] } })
}
