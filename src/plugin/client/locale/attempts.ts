/** Changes to files, the tree of all attempts, and reading an attempt whole. */
export const attempts = {
  'changes.title': ['Changes', '文件改动'],
  'changes.none': ['No file was changed.', '没有改动任何文件。'],
  'changes.noneKnown': ['No change to a file was recorded.', '没有记录到文件改动。'],
  'changes.partial': [
    'This list may be partial: DSH has no record of what commands and other tools wrote.',
    '此列表可能不完整：DSH 没有记录命令和其他工具写入的内容。',
  ],
  'changes.unknown': [
    'Files may have changed: DSH has no record of what commands and other tools wrote.',
    '文件可能已有改动：DSH 没有记录命令和其他工具写入的内容。',
  ],
  'changes.returningPartial': [
    'The turns that come back ran commands or other tools. Files that those wrote may have changed since.',
    '将恢复的轮次运行过命令或其他工具，它们写入的文件此后可能已有改动。',
  ],
  'changes.files.one': ['1 file', '1 个文件'],
  'changes.files.other': ['{count} files', '{count} 个文件'],
  'changes.leftOut': ['{count} not in the patch', '{count} 个不在补丁中'],
  'changes.seenDuringTurn': [
    'DSH found some of these by comparing the files before and after a turn. What you saved during that turn is among them.',
    '部分改动由 DSH 对比轮次前后的文件得出，你在该轮次运行期间保存的内容也包含在内。',
  ],
  'changes.created': ['Created', '新建'],
  'changes.changed': ['Changed', '修改'],
  'changes.deleted': ['Deleted', '删除'],
  'changes.download': ['Download patch', '下载补丁'],
  'changes.howTo': [
    'To undo them, put the patch in the session’s folder and run:',
    '如需还原这些改动，请把补丁放入会话所在的文件夹，并在那里运行：',
  ],
  'changes.guessesLineEnds': [
    'DSH did not record how the old lines ended, so check the line ends afterwards.',
    'DSH 没有记录原有的换行符，还原后请检查换行符。',
  ],
  'leftOut.changed-since': [
    'Not in the patch: these lines have been changed or undone since, or fit more than one place.',
    '不在补丁中：这些行此后已被修改或还原，或无法确定唯一的位置。',
  ],
  'leftOut.unrecorded': [
    'Not in the patch: DSH did not record what the file held before.',
    '不在补丁中：DSH 没有记录此文件原来的内容。',
  ],
  'leftOut.erased': [
    'Not in the patch: a secret in its old lines seems to have been erased from the log.',
    '不在补丁中：原内容里的密钥似乎已从日志中抹除。',
  ],
  'leftOut.outside': [
    'Not in the patch: it lies outside the session’s folder, or in .git.',
    '不在补丁中：此文件在会话所在的文件夹之外，或在 .git 中。',
  ],
  'leftOut.unreadable': [
    'Not in the patch: it is too large, or cannot be read as text.',
    '不在补丁中：此文件过大，或无法按文本读取。',
  ],
  'diff.expand': ['… {count} more lines', '… 其余 {count} 行'],
  'diff.collapse': ['Collapse', '收起'],

  'tree.title': ['All attempts', '全部尝试'],
  'tree.description': ['Search, read and compare every attempt', '搜索、查看并对比所有尝试'],
  'tree.search': ['Search attempts', '搜索尝试'],
  'tree.empty': ['No messages yet', '还没有消息'],
  'tree.noResults': ['No matching attempts', '没有匹配的尝试'],
  'tree.tokens': ['{count} tokens', '{count} tokens'],
  'tree.filesAtLeast': ['{count}+ files', '至少 {count} 个文件'],
  'tree.dropped': ['Dropped', '已移出'],
  'tree.view': ['What to show', '显示内容'],
  'tree.back': ['Back', '返回'],
  'tree.branch': ['Branch from this attempt', '从这次尝试创建分支'],
  'tree.branchFailed': ['DSH could not make the branch.', 'DSH 未能创建分支。'],
  'tree.branchHidden': ['The branch was made. Open it from the sidebar.', '分支已创建，请从侧边栏打开。'],

  'compare.title': ['Compare', '对比'],
  'compare.from': ['From the point where they part', '从两者分开的位置开始'],
  'compare.first': ['First attempt', '第一个尝试'],
  'compare.second': ['Second attempt', '第二个尝试'],
  'compare.current': ['Current conversation', '当前对话'],

  'ending.running': ['Running', '运行中'],
  'ending.failed': ['Failed', '失败'],
  'ending.stopped': ['Stopped', '已停止'],
  'transcript.empty': ['Nothing was said after this point.', '此后没有消息。'],
  'transcript.reasoning': ['Reasoning', '思考过程'],
  'transcript.noOutput': ['No output', '没有输出'],
} as const
