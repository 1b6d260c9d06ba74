/** Reads a model's history as a provider would get it. It imports nothing from src. */

export const messageIn = ({ type, data }) => (type === 'user/message' ? data : data.message)
export const writerOf = ({ source }) => (source.plugin ?? source.kind).replace('plugin:', '')
export const isOurs = (message) => writerOf(message).startsWith('dsh-recall-kit')
export const isDropMark = ({ id }) => id.includes('recall-v3:')
export const isCopy = ({ id }) => id.startsWith('recall-copy:')

const says = (text) => (message) => isOurs(message) && message.content[0]?.text?.includes(text) === true
export const isFiller = says('There is nothing to act on')
export const isFilesLine = says('Files may have changed')

/** What DSH does not send afresh, and what does not just mark the place of a removal. */
export const isSaid = (message) =>
  !['system', 'developer'].includes(message.role) &&
  !['[deleted]', '(empty message)'].includes(message.content[0]?.text) &&
  !isFiller(message) &&
  !isFilesLine(message)

/** All that a provider gets of a message. Before v4, the call ids of a copy have six more digits. */
export function sent(message) {
  const { id: _id, source, ...rest } = message
  const json = JSON.stringify({ ...rest, route: message.role === 'assistant' ? source : undefined })
  return JSON.parse(json, (key, value) =>
    key === 'id' || key === 'toolCallId' ? value.replace(/(?<=^call_\d+_\d)\d{6}$/, '') : value,
  )
}

export const transcriptOf = (messages) => messages.filter(isSaid).map(sent)

/** The upgrade takes a tool result out of its wrapper. */
export const textsOf = (transcript) =>
  transcript.map(({ content }) => (content[0].type === 'tool-result' ? content[0].content : content))
