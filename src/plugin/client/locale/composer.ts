/** The `/recall` command, and the lines above the composer. */
export const composer = {
  'command.description': ['Take back a message and everything after it', '撤回一条消息及其后的全部内容'],
  'command.search': ['Search your messages…', '搜索你的消息…'],
  'command.empty': ['There is no message to recall', '没有可撤回的消息'],
  'command.noResults': ['No matching messages', '没有匹配的消息'],

  'action.dismiss': ['Dismiss', '知道了'],

  'warning.unsaved': [
    'The change is in force, but DSH could not save it yet. A restart now may lose it.',
    '更改已生效，但 DSH 尚未能保存，此时重启可能会丢失。',
  ],
  'warning.attachments': ['Could not put back in the composer: {names}', '未能放回输入框：{names}'],
  'warning.command': [
    'The recalled message will appear here once this command is sent or cleared.',
    '发送或清除当前命令后，撤回的消息会出现在输入框中。',
  ],
  'warning.rescued': [
    'The message that you were editing has been recalled or dropped. Your text is now in the composer.',
    '正在编辑的消息已被撤回或移出，你输入的内容已移到输入框。',
  ],
  'warning.unsent': [
    'The reply was taken back, but DSH did not take your message again. It is now in the composer.',
    '回复已撤回，但 DSH 未能再次接收你的消息，消息已放回输入框。',
  ],
  'warning.unreadable': [
    'A file that you added could not be read, so nothing was sent. Remove it, or attach it again.',
    '无法读取你添加的文件，因此没有发送。请将其移除或重新添加。',
  ],
  'warning.steeringRead': [
    'The model has just read this message. You can still recall it.',
    '模型刚刚已读到这条消息，你仍可以撤回它。',
  ],
  'warning.steeringUnknown': [
    'DSH did not say whether the message was taken back. Its text is in the composer.',
    'DSH 未告知消息是否已收回，其内容已放入输入框。',
  ],
  'warning.composer': [
    'This could not be put back in the composer, so copy it from here:\n{text}',
    '未能把以下内容放回输入框，请从这里复制：\n{text}',
  ],
} as const
