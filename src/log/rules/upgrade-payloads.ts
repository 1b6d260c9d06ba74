/** M1 to M4 and M8: DSH's upgrade takes only the types, keys, sources and blocks that DSH itself wrote. */
import type { SessionEvent, SessionHeader } from '../events.ts'
import type { Format } from '../formats.ts'
import { type JsonObject, isObject, items, members } from '../json.ts'
import { fail, show } from '../problem.ts'
import { messageSlots } from './slots.ts'
import {
  BLOCK_KEYS,
  CHECKPOINT_SOURCE_KEYS,
  DATA_KEYS_BEFORE_V2,
  DATA_KEYS_OF_V2,
  HEADER_KEYS,
  type Keys,
  MESSAGE_KEYS,
  SOURCE_KEYS,
  USAGE_KEYS,
  misfit,
} from './upgrade-keys.ts'
import { Rule } from './ids.ts'

const DESCRIPTOR_VERSION = 3
const FORMS = new Set<unknown>(['instructions', 'catalog', 'snapshot', 'notice', 'relay', 'recall'])

/** For any event but a stream chunk. It judges keys, not the values in DSH's own bookkeeping events. From v3 on, the lists are open. */
export function checkUpgradePayload({ type, data }: SessionEvent, format: Format): void {
  if (format.version >= 3 || type === 'assistant/chunk') return
  const keys = (format.hasChunkEvents ? DATA_KEYS_BEFORE_V2 : DATA_KEYS_OF_V2).get(type)
  if (!keys)
    fail(Rule.upgradeType, `the event type ${show(type)} is not DSH's own, and ignorable does not excuse it`)
  if (!isObject(data)) fail(Rule.upgradeKeys, `the data of ${type} is no object`)
  if (type === 'subagent/descriptor' && data.version !== DESCRIPTOR_VERSION) {
    fail(
      Rule.descriptorVersion,
      `the subagent descriptor has version ${show(data.version)}, not ${DESCRIPTOR_VERSION}`,
    )
  }
  needKeys(Rule.upgradeKeys, type, data, keys)
  if (data.usage !== undefined) needKeys(Rule.upgradeKeys, 'the usage', members(data.usage), USAGE_KEYS)
  for (const message of messageSlots(type, data)) checkMessage(members(message))
  if (type === 'compaction/summary') checkBlocks(data.summary)
  if (type === 'tool/code-dispatch') checkBlocks(data.content)
}

export function checkUpgradeHeader(header: SessionHeader): void {
  needKeys(Rule.upgradeKeys, 'the header', { ...header }, HEADER_KEYS)
}

function needKeys(rule: string, name: string, value: JsonObject, keys: Keys): void {
  const fault = misfit(value, keys)
  if (fault) fail(rule, `${name} ${fault}`)
}

function checkMessage(message: JsonObject): void {
  needKeys(Rule.upgradeKeys, 'the message', message, MESSAGE_KEYS)
  checkBlocks(message.content)
  const source = members(message.source)
  const keys =
    SOURCE_KEYS.get(source.kind) ??
    fail(Rule.upgradeKinds, `the source kind ${show(source.kind)} is not DSH's own`)
  if (source.kind !== 'plugin') return needKeys(Rule.upgradeKeys, "the message's source", source, keys)

  needKeys(
    Rule.upgradePluginSource,
    'the plugin source',
    source,
    source.plugin === 'compact' ? CHECKPOINT_SOURCE_KEYS : keys,
  )
  const { form } = source
  if (form === undefined) return
  if (!FORMS.has(form)) fail(Rule.upgradePluginSource, `the plugin source has the unknown form ${show(form)}`)
  if ('summary' in source !== (form === 'notice') || 'sections' in source !== (form === 'snapshot')) {
    fail(
      Rule.upgradePluginSource,
      'a plugin source has a summary exactly as a notice, and sections exactly as a snapshot',
    )
  }
}

function checkBlocks(content: unknown): void {
  for (const item of items(content)) {
    const block = members(item)
    const keys =
      BLOCK_KEYS.get(block.type) ??
      fail(Rule.upgradeKinds, `the block type ${show(block.type)} is not DSH's own`)
    needKeys(Rule.upgradeKeys, 'a block', block, keys)
    checkBlocks(block.content)
  }
}
