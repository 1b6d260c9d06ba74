/** What the host could not ask this version of DSH about, by topic. */
export const unchecked = {
  'unchecked.heading': [
    'With this version of DSH, these could not be checked',
    '此版本的 DSH 中无法确认以下内容',
  ],
  'unchecked.line': [
    'Done. With this version of DSH, this could not be checked: {what}',
    '已完成。此版本的 DSH 中无法确认：{what}',
  ],
  'unchecked.jobs': ['Whether background jobs still run', '后台任务是否仍在运行'],
  'unchecked.subagents': ['Whether subagents still run', '子智能体是否仍在运行'],
  'unchecked.schedules': ['Whether these turns made schedules', '这些轮次是否创建了定时任务'],
  'unchecked.files': ['Which other files were changed', '还有哪些文件被改动'],
  'unchecked.plan-mode': ['Whether plan mode is as it should be', '计划模式的状态是否正确'],
  'unchecked.title': ['Whether the title goes back too', '标题是否一并恢复'],
  'unchecked.meter': ['Whether the context meter is right', '上下文用量是否准确'],
  'unchecked.cache': ['Whether the provider’s cache is kept', '服务商的缓存是否保留'],
  'unchecked.upload': [
    'Whether DSH’s log upload leaves out what you take back',
    'DSH 上传日志时是否略去你撤回的内容',
  ],
  'unchecked.resend': ['Whether DSH can send the message', 'DSH 能否发送这条消息'],
  'unchecked.other': ['Whether all else keeps in step', '其余状态是否保持一致'],
} as const
