/** Why the host did not do what was asked. */
export const refusals = {
  'refused.running': ['The agent is running. Stop it first.', '智能体正在运行，请先停止。'],
  'refused.compacting': [
    'The conversation is being compacted. Try again when that is done.',
    '对话正在压缩，请在完成后重试。',
  ],
  'refused.queued': ['Messages are waiting in the queue.', '还有消息在排队。'],
  'refused.writer-held': ['Another DSH process is using this session.', '另一个 DSH 进程正在使用此会话。'],
  'refused.closing': [
    'DSH is closing this session. Try again in a moment.',
    'DSH 正在关闭此会话，请稍后再试。',
  ],
  'refused.history-changed': [
    'The conversation changed in the meantime, so nothing was done.',
    '对话在此期间发生了变化，未做任何改动。',
  ],
  'refused.message-not-found': ['This message is not in the conversation.', '对话中没有这条消息。'],
  'refused.already-recalled': ['This message has already been recalled.', '这条消息已被撤回。'],
  'refused.nothing-to-undo': ['There is nothing left to undo here.', '这里已没有可撤销的内容。'],
  'refused.already-current': ['The conversation is already at this attempt.', '对话已处于这次尝试。'],
  'refused.cannot-resend': [
    'DSH would not take the message again, so nothing was changed.',
    'DSH 无法再次发送这条消息，未做任何改动。',
  ],
  'refused.attachment-refused': [
    'DSH did not take an attachment, so nothing was changed. {cause}',
    'DSH 未接收某个附件，未做任何改动。{cause}',
  ],
  'refused.needs-turn': [
    'DSH did not let the plugin bring messages back, so nothing was changed.',
    'DSH 未允许插件恢复消息，未做任何改动。',
  ],
  'refused.splits-tool-call': [
    'This would part a tool call from its result.',
    '此操作会使工具调用与其结果分离。',
  ],
  'refused.unsupported-format': [
    'The plugin cannot write to this session’s log format.',
    '插件无法写入此会话的日志格式。',
  ],
  'refused.breaks-load-rule': [
    'DSH could not open the session after this, so nothing was written (rule {rule}).',
    '此操作会导致 DSH 无法打开会话，因此未写入任何内容（规则 {rule}）。',
  ],
  'refused.session-not-found': ['This session no longer exists.', '此会话已不存在。'],
  'refused.subagent-owned': ['A subagent’s session cannot be changed.', '无法更改子智能体的会话。'],
  'refused.UNAUTHORIZED': ['You are not signed in to DSH. Reload the page.', '尚未登录 DSH，请刷新页面。'],
  'refused.FORBIDDEN': ['DSH does not accept requests from this address.', 'DSH 不接受来自此地址的请求。'],
  'refused.unreachable': [
    'DSH did not answer. Check that it is running with the recall plugin.',
    'DSH 没有响应，请确认它正在运行且已加载撤回插件。',
  ],
  'refused.unconfirmed': [
    'DSH did not answer, so this may or may not have been done. Trying again will not do it twice.',
    'DSH 没有响应，无法确定操作是否已完成。重试不会重复执行。',
  ],
  'refused.seam': [
    'The plugin needs {seam}, which does not work in this version of DSH, so nothing was changed. Update the plugin.',
    '插件所需的 {seam} 在此版本的 DSH 中不可用，未做任何改动。请更新插件。',
  ],
  'refused.other': ['The request failed ({code}).', '请求失败（{code}）。'],
} as const
