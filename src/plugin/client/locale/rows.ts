/** The buttons in a message’s row, and the notice. */
export const rows = {
  'button.label': ['Recall this turn', '撤回此轮对话'],
  'button.running': ['Stop the running turn to recall', '请先停止当前轮次再撤回'],

  'action.show': ['Show', '查看'],
  'action.hide': ['Hide', '收起'],

  'notice.recall': ['Recalled message', '已撤回的消息'],
  'notice.undo': ['Restored messages', '已恢复的消息'],
  'notice.turns.one': ['1 turn', '1 轮'],
  'notice.turns.other': ['{count} turns', '{count} 轮'],
  'notice.setAside.one': ['1 turn set aside', '移出 1 轮'],
  'notice.setAside.other': ['{count} turns set aside', '移出 {count} 轮'],

  'missing.button': [
    'The recall plugin cannot add its button in this version of DSH. Use /recall instead.',
    '撤回插件无法在此版本的 DSH 中添加按钮，请改用 /recall。',
  ],
  'missing.dialog': [
    'The recall plugin cannot open its dialog in this version of DSH.',
    '撤回插件无法在此版本的 DSH 中打开对话框。',
  ],
  'missing.rows': [
    'The recall plugin cannot hide rows in this version of DSH. Recalled turns stay on screen, though the model forgets them.',
    '撤回插件无法在此版本的 DSH 中隐藏消息。已撤回的轮次仍会显示，但模型不再记得它们。',
  ],
} as const
