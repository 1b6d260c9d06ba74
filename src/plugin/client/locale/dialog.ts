/** The dialog that asks first, and the editor. */
export const dialog = {
  'action.cancel': ['Cancel', '取消'],
  'action.close': ['Close', '关闭'],
  'action.retry': ['Try again', '重试'],
  'action.undo': ['Undo', '撤销'],

  'confirm.recall': ['Recall', '撤回'],
  'confirm.undo': ['Undo', '撤销'],
  'confirm.edit': ['Send', '发送'],
  'confirm.regenerate': ['Regenerate', '重新生成'],
  'confirm.switch': ['Switch', '切换'],
  'stopAnd.recall': ['Stop and recall', '停止并撤回'],
  'stopAnd.undo': ['Stop and undo', '停止并撤销'],
  'stopAnd.edit': ['Stop and send', '停止并发送'],
  'stopAnd.regenerate': ['Stop and regenerate', '停止并重新生成'],
  'stopAnd.switch': ['Stop and switch', '停止并切换'],

  'dialog.recall': ['Recall this message?', '撤回这条消息？'],
  'dialog.undo': ['Undo this recall?', '撤销这次撤回？'],
  'dialog.edit': ['Send the edited message?', '发送编辑后的消息？'],
  'dialog.regenerate': ['Regenerate this reply?', '重新生成这条回复？'],
  'dialog.switch': ['Switch to this attempt?', '切换到这次尝试？'],
  'dialog.loading': ['Checking what this would change…', '正在确认影响范围…'],
  'dialog.changed': [
    'The conversation has changed. Check the new scope and confirm again.',
    '对话已有变化，请查看新的范围后再次确认。',
  ],
  'dialog.running': ['The running turn will be stopped first.', '正在运行的轮次会先被停止。'],
  'dialog.removed.one': [
    '1 turn will leave the chat and the model’s history.',
    '将从对话和模型的历史中移除 1 轮。',
  ],
  'dialog.removed.other': [
    '{count} turns will leave the chat and the model’s history.',
    '将从对话和模型的历史中移除 {count} 轮。',
  ],
  'dialog.setAside.one': [
    '1 turn will leave the chat. It is kept as another attempt.',
    '将从对话中移除 1 轮，并保留为另一次尝试。',
  ],
  'dialog.setAside.other': [
    '{count} turns will leave the chat. They are kept as another attempt.',
    '将从对话中移除 {count} 轮，并保留为另一次尝试。',
  ],
  'dialog.restored.one': [
    '1 turn will come back, and the model will know it again.',
    '将恢复 1 轮对话，模型会重新记得这些内容。',
  ],
  'dialog.restored.other': [
    '{count} turns will come back, and the model will know them again.',
    '将恢复 {count} 轮对话，模型会重新记得这些内容。',
  ],
  'dialog.queued': ['Queued messages will be discarded', '排队中的消息将被丢弃'],
  'dialog.schedules': [
    'Schedules will not run while these turns are away',
    '这些轮次移除期间，定时任务不会运行',
  ],
  'dialog.changedFiles': [
    'Files have changed since this attempt saw them, and are not reverted',
    '以下文件在这次尝试之后已有改动，且不会还原',
  ],
  'dialog.stays': ['What stays', '以下内容保持不变'],
  'dialog.files': ['Files written or edited', '已写入或编辑的文件'],
  'dialog.commands': ['Commands already run', '已执行的命令'],
  'dialog.accessMode': ['Access mode', '访问模式'],
  'dialog.model': ['Model', '模型'],
  'dialog.planMode': ['Plan mode is still on', '计划模式仍然开启'],
  'dialog.goal': ['The goal is still in force', '目标仍然生效'],
  'dialog.jobs': ['Background jobs keep running', '后台任务继续运行'],
  'dialog.jobsStop': ['Background jobs will be stopped', '后台任务将被停止'],
  'dialog.subagents': ['Subagents keep running', '子智能体继续运行'],
  'dialog.subagentsStop': ['Subagents will be stopped', '子智能体将被停止'],
  'dialog.stopWork': ['Stop these jobs and subagents', '停止这些后台任务和子智能体'],
  'dialog.log': ['The text stays in the stored log.', '原文仍保留在已存储的日志中。'],

  'editor.label': ['Edit message', '编辑消息'],
  'editor.attachments': ['Attachments that are sent again', '将再次发送的附件'],
  'editor.hint': [
    'This starts a new attempt. The old one is kept.',
    '发送后将开始新的尝试，原来的尝试会保留。',
  ],
} as const
