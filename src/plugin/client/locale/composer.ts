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
    'The message that you were editing has been recalled. Your text is now in the composer.',
    '正在编辑的消息已被撤回，你输入的内容已移到输入框。',
  ],
  'warning.composer': [
    'The recalled text could not be put back in the composer. Use Show to copy it.',
    '未能把撤回的文本放回输入框，可点击“查看”后复制。',
  ],
} as const
