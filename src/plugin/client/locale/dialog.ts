/** The dialog that asks first. */
export const dialog = {
  'action.recall': ['Recall', '撤回'],
  'action.undo': ['Undo', '撤销'],
  'action.stopAndRecall': ['Stop and recall', '停止并撤回'],
  'action.stopAndUndo': ['Stop and undo', '停止并撤销'],
  'action.cancel': ['Cancel', '取消'],
  'action.close': ['Close', '关闭'],

  'dialog.recall': ['Recall this message?', '撤回这条消息？'],
  'dialog.undo': ['Undo this step?', '撤销这一步？'],
  'dialog.loading': ['Checking what this would change…', '正在确认影响范围…'],
  'dialog.changed': [
    'The conversation has changed. Check the new scope and confirm again.',
    '对话已有变化，请查看新的范围后再次确认。',
  ],
  'dialog.removed.one': [
    '1 turn will leave the chat and the model’s history.',
    '将从对话和模型的历史中移除 1 轮。',
  ],
  'dialog.removed.other': [
    '{count} turns will leave the chat and the model’s history.',
    '将从对话和模型的历史中移除 {count} 轮。',
  ],
  'dialog.restored.one': [
    '1 turn will come back, and the model will know it again.',
    '将恢复 1 轮对话，模型会重新记得这些内容。',
  ],
  'dialog.restored.other': [
    '{count} turns will come back, and the model will know them again.',
    '将恢复 {count} 轮对话，模型会重新记得这些内容。',
  ],
  'dialog.instead.one': [
    '1 turn added since will go instead. You can undo that too.',
    '此后新增的 1 轮将被移除，这一步同样可以撤销。',
  ],
  'dialog.instead.other': [
    '{count} turns added since will go instead. You can undo that too.',
    '此后新增的 {count} 轮将被移除，这一步同样可以撤销。',
  ],
  'dialog.running': ['The running turn will be stopped first.', '正在运行的轮次会先被停止。'],
  'dialog.carry.one': [
    'The model will get 1 earlier message as a quoted transcript.',
    '模型将以引用记录的形式收到此前的 1 条消息。',
  ],
  'dialog.carry.other': [
    'The model will get {count} earlier messages as a quoted transcript.',
    '模型将以引用记录的形式收到此前的 {count} 条消息。',
  ],
  'dialog.queued': ['Queued messages will be discarded', '排队中的消息将被丢弃'],
  'dialog.stays': ['What stays', '以下内容保持不变'],
  'dialog.files': ['Files written or edited', '已写入或编辑的文件'],
  'dialog.commands': ['Commands already run', '已执行的命令'],
  'dialog.planMode': ['Plan mode is still on', '计划模式仍然开启'],
  'dialog.goal': ['The goal is still in force', '目标仍然生效'],
  'dialog.jobs': ['Background jobs keep running', '后台任务继续运行'],
  'dialog.subagents': ['Subagents keep running', '子智能体继续运行'],
  'dialog.log': ['The text stays in the stored log.', '原文仍保留在已存储的日志中。'],
} as const
