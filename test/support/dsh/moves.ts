/** What the tests of the plugin's host half do to a conversation, beyond what `Conversation` does. */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { SAVED } from '../replies.ts'
import { Conversation } from './conversation.ts'
import { LINE } from './lines.ts'
import { until } from './until.ts'

/** DSH 0.2 has most of what a recall must take care of, and is the only line on which it leaves no trace. */
export const IS_NEWEST = LINE.name === '0.2'

export const IMAGE = {
  type: 'image',
  mediaType: 'image/png',
  name: 'dot.png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
}

export const idOf = async (chat, text: string) => (await chat.message(text)).data.id

export const eventsOf = async (chat, wanted: string) =>
  (await chat.events()).filter(({ type }) => type === wanted)

/** Waits until the session's log has an event of this type. */
export const logged = (chat, type: string) => until(type, async () => (await eventsOf(chat, type)).length > 0)

/** Where the page's branch button cuts. */
export async function endOfTurn(chat, text: string) {
  const prompt = await chat.message(text)
  return (await eventsOf(chat, 'turn/end')).find(({ seq }) => seq > prompt.seq).seq
}

export async function withPreset(dsh, agentPreset: string) {
  const { sessionId } = await dsh.call('session/create', { workspaceId: dsh.workspaceId, agentPreset })
  return new Conversation(dsh, sessionId)
}

/**
 * Lets `run_code` and `workflow` start Node wherever the checkout lies. DSH's sandbox mounts an empty `/tmp`, which
 * hides the Node of a checkout under that folder.
 */
export const allowCode = (chat) => chat.command('/permission danger-full-access')

/** Matches the model's requests that hold this prompt, whatever notes DSH has put after it. */
export const after =
  (text: string) =>
  ({ kind, prompts }) =>
    kind === 'chat' && prompts.some((prompt) => prompt.startsWith(text))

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
