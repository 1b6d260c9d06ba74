/** The buttons under a message or a reply, the attempts, and the notice. */
export const rows = {
  'button.recall': ['Recall this turn', '撤回此轮对话'],
  'button.running': ['Stop and recall', '停止并撤回'],
  'button.edit': ['Edit message', '编辑消息'],
  'button.regenerate': ['Regenerate reply', '重新生成回复'],
  'button.takeBack': ['Take back this message', '收回这条消息'],
  'button.more': ['More actions', '更多操作'],

  'rows.turns.one': ['1 turn', '1 轮'],
  'rows.turns.other': ['{count} turns', '{count} 轮'],

  'attempts.previous': ['Previous attempt', '上一次尝试'],
  'attempts.next': ['Next attempt', '下一次尝试'],
  'attempts.position': ['Attempt {number} of {count}', '第 {number} 次尝试，共 {count} 次'],
  'attempts.list': ['Attempts', '尝试列表'],
  'attempts.current': ['Current', '当前'],
  'attempts.noText': ['Attachments only', '仅附件'],
  'attempts.switch': ['Switch to this attempt', '切换到这次尝试'],
  'attempts.setAside.one': [
    '1 later turn was set aside with attempt {number}.',
    '其后的 1 轮对话已随第 {number} 次尝试保留。',
  ],
  'attempts.setAside.other': [
    '{count} later turns were set aside with attempt {number}.',
    '其后的 {count} 轮对话已随第 {number} 次尝试保留。',
  ],
  'attempts.showList': ['Show attempts', '查看尝试'],
  /** For dates. */
  'attempts.locale': ['en', 'zh'],

  'notice.title': ['Recalled message', '已撤回的消息'],
  'notice.show': ['Show', '查看'],
  'notice.hide': ['Hide', '收起'],
  'notice.undo': ['Undo', '撤销'],

  'transcript.label': ['Messages', '消息'],
  'transcript.more': ['Show more', '显示更多'],
  'transcript.loading': ['Loading…', '加载中…'],

  'missing.button': [
    'The recall plugin cannot add its button in this version of DSH. Use /recall instead.',
    '撤回插件无法在此版本的 DSH 中添加按钮，请改用 /recall。',
  ],
  'missing.regenerate': [
    'The recall plugin cannot add Regenerate in this version of DSH. Edit the message and send it instead.',
    '撤回插件无法在此版本的 DSH 中添加“重新生成”，请改为编辑消息后发送。',
  ],
  'missing.notice': [
    'The recall plugin cannot mark a recall in this version of DSH, so Show and Undo are missing.',
    '撤回插件无法在此版本的 DSH 中标记撤回的位置，因此没有“查看”和“撤销”。',
  ],
  'missing.dialog': [
    'The recall plugin cannot open its dialog in this version of DSH, so it changes nothing.',
    '撤回插件无法在此版本的 DSH 中打开对话框，因此不会做任何改动。',
  ],
  'missing.rows': [
    'The recall plugin cannot hide rows in this version of DSH. Recalled turns stay on screen, though the model forgets them.',
    '撤回插件无法在此版本的 DSH 中隐藏消息。已撤回的轮次仍会显示，但模型不再记得它们。',
  ],
  'missing.view': [
    'DSH did not say which turns are recalled, so some of them may be on screen. Reload the page.',
    'DSH 未告知哪些轮次已被撤回，其中一些可能仍显示在页面上。请刷新页面。',
  ],
} as const
