/** Sessions that DSH refuses or that keep failing, and the plugin's own page. The command has the same English causes. */
import { CAUSES, type Cause } from '../../../conversation/diagnosis.ts'
import { TROUBLES, type Trouble } from '../../../log/rules/troubles.ts'

const CHINESE_TROUBLES: Record<Trouble, string> = {
  unreadable: '无法从磁盘读取日志。',
  'too-large': '日志过大，无法检查。',
  'newer-format': '日志由更新版本的 DSH 写入。',
  place: '日志不在 DSH 查找的位置，或有其他文件造成冲突。',
  windows: '此会话来自 Windows，其文件夹在本系统上不是有效路径。',
  start: '日志的开头已丢失、损坏，或以 DSH 无法读取的方式保存。',
  bytes: '日志有一部分已损坏，通常由崩溃或手动编辑造成。',
  seqs: '日志中的事件有缺失、重复或顺序错乱。',
  'unknown-event': '某个插件或其他版本的 DSH 写入了 DSH 不认识的事件。',
  calls: '有工具调用缺少自己的 ID、名称或结果。',
  turns: '有消息或步骤落在所属轮次之外，通常由崩溃或插件的编辑造成。',
  replacement: '某次撤回或压缩没有准确记录它移除的内容。',
  subagent: '子智能体的描述格式已不被 DSH 支持。',
  preset: '此会话的智能体预设未安装。',
  request: '发送给模型的内容会被严格的服务商拒绝。',
  image: '对话中的一张图片已从 DSH 的存储中丢失或已损坏。',
  failing: '最近几轮均告失败。',
  shape: '有事件包含 DSH 不接受的值。',
}

const CHINESE_CAUSES: Record<Cause, string> = {
  'lost-image': '对话中的一张图片已从 DSH 的存储中丢失或已损坏。',
  'refused-image': '服务商很可能拒绝了某张图片，而每一轮都会再次发送它。',
  'bad-call': '模型写出的某个工具调用参数不是 JSON，而每一轮都会再次发送它。',
  'malformed-message': '每一轮都会发送一条空的或格式有误的消息，严格的服务商会拒绝它。',
  'too-long': '对话对此模型而言过长。',
  'new-output': '失败始于某个工具的输出，而每一轮都会再次发送它。',
  'new-prompt': '失败始于某条消息，而每一轮都会再次发送它。',
  'last-reply': '换用其他消息也同样失败，原因很可能在最后一个有回复的轮次。',
  'lost-folder': '此会话的文件夹已被移动或删除。请将它移回，或重新创建。',
  key: '服务商不接受你的密钥。对话内容无需改动。',
  quota: '余额或调用频率已达上限。对话内容无需改动。',
  model: '所选模型不可用，或不是上一次给出回复的模型。请换一个模型。',
  provider: '服务商或网络出现故障。对话内容无需改动。',
  unknown: '对话中没有能解释这些失败的内容。请新建一个会话，看看是否同样失败。',
}

function twins<Prefix extends string, Key extends string>(
  prefix: Prefix,
  english: Record<Key, string>,
  chinese: Record<Key, string>,
): Record<`${Prefix}.${Key}`, readonly [string, string]> {
  const keys = Object.keys(english) as Key[]
  return Object.fromEntries(keys.map((key) => [`${prefix}.${key}`, [english[key], chinese[key]]])) as never
}

const fixes = {
  'fix.bytes': ['Rewrite the file in the form that DSH reads', '按 DSH 能读取的格式重写文件'],
  'fix.tail': ['Cut off the unreadable end that a crash left', '截去崩溃留下的无法读取的结尾'],
  'fix.header': ['Write the lost start of the log again', '重建丢失的日志开头'],
  'fix.seed': [
    'Copy the lost history from the session that it was branched from',
    '从分支来源的会话复制丢失的历史',
  ],
  'fix.order': ['Put the events in one order', '将事件整理为统一的顺序'],
  'fix.foreign': ['Have DSH pass over a plugin’s own event', '让 DSH 跳过插件自有的事件'],
  'fix.calls': ['Give a tool call its own id and name', '为工具调用补上独立的 ID 和名称'],
  'fix.results': ['Match a tool call with its result', '使工具调用与其结果对应'],
  'fix.turns': ['Put a message or a step inside a whole turn', '将消息或步骤放入完整的轮次'],
  'fix.recalls': [
    'Store a recall or a compaction in a form that DSH accepts',
    '以 DSH 接受的形式保存撤回或压缩',
  ],
  'fix.subagent': ['Describe a subagent as DSH does now', '按 DSH 当前的格式描述子智能体'],
  'fix.preset': [
    'Move to the default agent preset, which may have other tools',
    '改用默认的智能体预设，可用工具可能不同',
  ],
  'fix.text': [
    'Take out an empty block or half a character that providers refuse',
    '去除服务商会拒绝的空内容块或残缺字符',
  ],
  'fix.records': ['Clear a broken record that holds no message', '清除不含消息的损坏记录'],
  'fix.values': ['Correct a value that DSH does not accept', '更正 DSH 不接受的值'],
} as const

/** The kinds of fix that each sentence stands for. Any other kind corrects a value. */
const KINDS: Record<keyof typeof fixes, readonly string[]> = {
  'fix.bytes': ['framing', 'bom', 'blank-lines'],
  'fix.tail': ['torn-tail', 'zeros'],
  'fix.header': ['header'],
  'fix.seed': ['seed'],
  'fix.order': ['row-order', 'two-writers'],
  'fix.foreign': ['foreign-type'],
  'fix.calls': ['call-id', 'call-name'],
  'fix.results': ['missing-result', 'tool-call'],
  'fix.turns': ['open-turn', 'head', 'idle-prune', 'stray-reply', 'turn-frame', 'turn-numbers'],
  'fix.recalls': ['tombstone', 'range', 'price', 'open-compaction'],
  'fix.subagent': ['descriptor', 'subagent'],
  'fix.preset': ['preset'],
  'fix.text': ['empty-reasoning', 'surrogate'],
  'fix.records': ['bookkeeping', 'inbox', 'stream'],
  'fix.values': [],
}

export const FIX_WORDS = new Map(
  Object.entries(KINDS).flatMap(([word, kinds]) =>
    kinds.map((kind) => [kind, word as keyof typeof fixes] as const),
  ),
)

export const rescue = {
  ...twins('trouble', TROUBLES, CHINESE_TROUBLES),
  ...twins('cause', CAUSES, CHINESE_CAUSES),
  ...fixes,

  'rescue.heading': ['DSH cannot open this session', 'DSH 无法打开此会话'],
  'rescue.checking': ['Looking for the cause…', '正在查找原因…'],
  'rescue.unexplained': ['The plugin finds nothing wrong with its log.', '插件未在其日志中发现问题。'],
  'rescue.beyondRepair': [
    'No repair helps here, but you can still read and download what is left.',
    '无法修复，但你仍可以查看并下载剩余的内容。',
  ],
  'rescue.openIt': [
    'The log needs no repair. If a turn fails, the cure is offered under its error.',
    '日志无需修复。如果某一轮失败，错误下方会给出解决办法。',
  ],
  'rescue.changes': ['A repair will', '修复将会'],
  'rescue.promise': [
    'No message is removed, and the log as it is now is kept as a backup.',
    '不会移除任何消息，当前的日志会保留为备份。',
  ],
  'rescue.repair': ['Repair this session', '修复此会话'],
  'rescue.repairing': ['Working…', '处理中…'],
  'rescue.repaired': ['The session is repaired', '会话已修复'],
  'rescue.reload': ['Reload the page to open it.', '请刷新页面以打开它。'],
  'rescue.restart': [
    'Restart DSH before you open a session that was repaired or restored.',
    '打开已修复或已还原的会话之前，请先重启 DSH。',
  ],
  'rescue.read': ['Read what is left', '查看剩余内容'],
  'rescue.left': ['What is left of the session', '会话的剩余内容'],
  'rescue.nothingLeft': ['No message could be read.', '未能读出任何消息。'],
  'rescue.download': ['Download', '下载'],
  'rescue.details': ['Technical details', '技术细节'],

  'refused.session-open': [
    'DSH has this session open. Restart DSH, and come back here before you open the session.',
    'DSH 正在使用此会话。请重启 DSH，并在打开该会话之前回到这里操作。',
  ],
  'refused.no-lock': [
    'The log cannot be changed safely while this DSH runs. Stop DSH, and use the command dsh-recall.',
    '此 DSH 运行期间无法安全地改动日志。请停止 DSH，并使用 dsh-recall 命令。',
  ],
  'refused.nothing-to-repair': ['There is nothing that a repair could change.', '没有可以修复的内容。'],
  'refused.cannot-restore': [
    'The session has gone on since its repair, so the repair stays.',
    '会话在修复后已有新的内容，因此无法撤销修复。',
  ],
  'refused.write-failed': ['The log could not be written.', '无法写入日志。'],
  'refused.log-unreadable': ['The log could not be read.', '无法读取日志。'],

  'home.label': ['Session repair', '会话修复'],
  'home.sessions': ['Sessions that need help', '需要处理的会话'],
  'home.checking': ['Checking sessions: {done} of {total}', '正在检查会话：{done} / {total}'],
  'home.repairing': ['Repairing sessions: {done} of {total}', '正在修复会话：{done} / {total}'],
  'home.stop': ['Stop', '停止'],
  'home.checked.one': ['1 session checked.', '已检查 1 个会话。'],
  'home.checked.other': ['{count} sessions checked.', '已检查 {count} 个会话。'],
  'home.ailing.one': ['1 needs help.', '1 个需要处理。'],
  'home.ailing.other': ['{count} need help.', '{count} 个需要处理。'],
  'home.allWell': ['None needs help.', '均无需处理。'],
  'home.unchecked': ['Not checked: {count}.', '未检查：{count} 个。'],
  'home.checkAgain': ['Check again', '重新检查'],
  'home.repairAll': ['Repair all ({count})', '全部修复（{count}）'],
  'home.refused': ['Does not open', '无法打开'],
  'home.harmed': ['Opens, but is harmed', '可打开，但已受损'],
  'home.repaired': ['Repaired sessions', '已修复的会话'],
  'home.restoreHint': [
    'A repair can be taken back until the session goes on.',
    '在会话继续之前，可以撤销修复。',
  ],
  'home.restore': ['Take the repair back', '撤销修复'],

  'seams.heading': ['This version of DSH', '当前版本的 DSH'],
  'seams.allWork': ['No problem so far.', '插件用到的各部分均工作正常。'],
  'seams.broken.one': [
    '1 part that the plugin uses does not work. An update of the plugin may help.',
    '插件用到的 1 个部分无法工作，更新插件或许能解决。',
  ],
  'seams.broken.other': [
    '{count} parts that the plugin uses do not work. An update of the plugin may help.',
    '插件用到的 {count} 个部分无法工作，更新插件或许能解决。',
  ],
  'seams.all': ['All {count} parts', '全部 {count} 个部分'],
  'seams.ok': ['Works', '正常'],
  'seams.failed': ['Failed', '出错'],
  'seams.missing': ['Missing', '缺失'],
  'seams.not-offered': ['Not in this version', '此版本没有'],
  'seams.unknown': ['Not used yet', '尚未使用'],

  'stuck.heading': ['Why this turn failed', '本轮失败的原因'],
  'stuck.turn': ['Turn', '轮次'],
  'stuck.output': ['Output of {tool}', '{tool} 的输出'],
  'stuck.attachment': ['Image', '图片'],
  'stuck.dropAndRetry': ['Drop and retry', '移出并重试'],
  'stuck.dropHint': [
    'The model no longer gets this. All else stays, and you can put it back.',
    '模型将不再收到这部分内容。其余保持不变，之后可以放回。',
  ],
  'stuck.dropped': ['Dropped. Send a message to go on.', '已移出。发送消息即可继续。'],
  'stuck.recall': ['Recall from this message', '从这条消息起撤回'],
} as const
