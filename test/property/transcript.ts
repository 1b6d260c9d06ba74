/** Reads a model's history as a careful model would: by its text alone. It imports nothing from src. */
import assert from 'node:assert/strict'

const OPENING = '<quoted-transcript>'
const CLOSING = '</quoted-transcript>'
const ANY_LINE_END = /[\n\r\v\f\u0085\u2028\u2029]/

const textIn = (blocks) => blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('')
const isAttachment = ({ type }) => type === 'image' || type === 'file'
const isSummary = ({ source }) => source.compactionId !== undefined

export const isOurs = ({ source }) =>
  source.plugin === 'dsh-recall-kit' || source.kind === 'plugin:dsh-recall-kit'
export const isCarry = (message) => isOurs(message) && message.content[0].text.includes(OPENING)

/** Not the system prompt, nor context that DSH sends again by itself, nor what only marks a removal. */
export const isSpoken = (message) =>
  ['user', 'model', 'tool'].includes(message.source.kind) || isSummary(message)

/** What a carry must keep of a message. */
export function said(message) {
  const { kind, callId } = message.source
  const { content, isError = false } =
    message.content[0]?.type === 'tool-result' ? message.content[0] : message
  return {
    role: { user: 'user', model: 'assistant', tool: 'tool' }[kind] ?? 'context',
    text: textIn(content),
    calls: content.flatMap(({ type, ...call }) => (type === 'tool-call' ? call : [])),
    answers: callId,
    isError,
    attachments: content.filter(isAttachment),
  }
}

/** All that is said in these messages, with each carry opened up. */
export function unfold(messages) {
  return messages.flatMap((message) =>
    isCarry(message) ? readCarry(message) : isSpoken(message) ? said(message) : [],
  )
}

/** It trusts the first closing tag and every kind of line end, so text that could escape its quotes does. */
function readCarry({ content }) {
  const whole = textIn(content)
  assert.equal(whole.indexOf(CLOSING), whole.length - CLOSING.length, 'the wrapper closes once, at the end')
  assert.equal(
    whole.indexOf('<', whole.indexOf(OPENING) + 1),
    whole.indexOf(CLOSING),
    'no tag stands inside it',
  )

  const entries = []
  for (const [index, block] of content.entries()) {
    if (isAttachment(block)) {
      entries.at(-1).attachments.push(block)
      continue
    }
    const quoted = (index === 0 ? block.text.split(OPENING)[1] : block.text).replace(CLOSING, '')
    for (const line of quoted.split(ANY_LINE_END).filter(Boolean)) {
      const { role, text = '', calls = [], call, error = false } = JSON.parse(line)
      entries.push({ role, text, calls, answers: call, isError: error, attachments: [] })
    }
  }
  return entries
}
