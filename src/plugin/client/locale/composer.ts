/** The `/recall` command, and the lines above the composer. */
export const composer = {
  'command.description': ['Take back a message and everything after it', '撤回一条消息及其后的全部内容'],

  'action.dismiss': ['Dismiss', '知道了'],

  'warning.unsaved': [
    'The change is in force, but DSH could not save it yet. A restart now may lose it.',
    '更改已生效，但 DSH 尚未能保存，此时重启可能会丢失。',
  ],
  'warning.attachments': ['Could not put back in the composer: {names}', '未能放回输入框：{names}'],
  'warning.composer': [
    'The recalled text could not be put back in the composer. Use Show to copy it.',
    '未能把撤回的文本放回输入框，可点击“查看”后复制。',
  ],
} as const
