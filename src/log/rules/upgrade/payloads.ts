/** What DSH's upgrade demands of the header, and of each event on its own. */
import type { SessionEvent, SessionHeader } from '../../events.ts'
import type { Format } from '../../formats.ts'
import { members } from '../../json.ts'
import { fail, show } from '../../problem.ts'
import {
  type Demand,
  anyObject,
  anything,
  both,
  by,
  given,
  having,
  listOf,
  need,
  oneOf,
  only,
  refuse,
} from '../demands.ts'
import { Rule } from '../ids.ts'
import { measurableBlock } from '../state-values.ts'
import { absent, count, id, string } from '../values.ts'
import { CLOSED_DATA } from './data.ts'
import { SYSTEM_MESSAGE_OF_V3, block, blockType, openBlock } from './messages.ts'
import { checkReplyAgainst, chunkOf, chunksIn, streamOf } from './streams.ts'

/** The header of v0 and v1. In later formats, the reader has already refused any unknown key. */
const EARLY_HEADER = only({
  version: anything,
  id,
  createdAt: count,
  delegationDepth: count,
  'cwd?': string,
  'parentSession?': string,
  'origin?': oneOf('subagent'),
  'agentPreset?': string,
  'seedLength?': count,
})
const HEADER = having({ id })

const CHUNK_EVENT = having({
  chunk: chunkOf(
    block,
    blockType,
    by(
      'type',
      { 'tool-call-delta': having({ index: count, id: string, 'name?': string, argumentsDelta: string }) },
      having({ index: count, text: string }),
    ),
  ),
})
const STREAM_OF_V2 = having({ stream: streamOf(chunkOf(block, blockType)) })

/** From v3 on, the upgrade accepts keys and kinds that it does not know. */
const openBlocks = listOf(openBlock)
const openSource = by('kind', { plugin: having({ plugin: string }) }, anyObject)
const openMessage = having({ content: openBlocks, source: openSource })
const openStream = streamOf(chunkOf(openBlock, string))
const wrapper = having({ content: listOf(both(openBlock, measurableBlock)) })

const notDeferred = having({ deferLoading: absent })
const openTools = having({ tools: listOf((tool) => notDeferred(members(tool))) })

const DATA_OF_V3 = new Map(
  Object.entries<Demand>({
    'user/message': openMessage,
    'system/message': SYSTEM_MESSAGE_OF_V3,
    'assistant/message': having({ message: openMessage, stream: openStream }),
    'assistant/attempt': having({ stream: openStream }),
    'tool/result': having({ message: having({ content: listOf(wrapper) }) }),
    'tool/ptc-dispatch': having({ content: openBlocks }),
    'agent/inbox/spliced': having({ inserted: listOf(openMessage) }),
    'session/title-llm-request': having({ messages: listOf(openMessage) }),
    'compaction/summary': having({ summary: openBlocks, 'rawOutput?': openBlocks }),
    'request/header': having({ header: given(({ tools }) => Array.isArray(tools) && openTools) }),
  }),
)

export function checkUpgradeHeader(header: SessionHeader, { marksSeed }: Format): void {
  const misfit = (marksSeed ? HEADER : EARLY_HEADER)(header)
  if (misfit) refuse('the header', misfit, Rule.upgradeValues, Rule.upgradeKeys)
}

export function checkUpgradePayload(event: SessionEvent, format: Format): void {
  const { type } = event
  const { version, hasChunkEvents } = format
  if (version > 3) return
  if (hasChunkEvents && type === 'assistant/chunk') return needData(CHUNK_EVENT, event)
  const demand = (CLOSED_DATA[version] ?? DATA_OF_V3).get(type)
  if (version < 3 && !demand)
    fail(Rule.upgradeType, `the event type ${show(type)} is not DSH's own, and ignorable does not excuse it`)
  if (!format.knownTypes.has(type) && !event.ignorable)
    fail(Rule.knownType, `DSH does not know the event type ${show(type)}, and it is not marked ignorable`)
  needData(demand, event)
  if (hasChunkEvents || !type.startsWith('assistant/') || !demand) return

  if (version < 3) needData(STREAM_OF_V2, event)
  const data = members(event.data)
  if (type === 'assistant/message') checkReplyAgainst(chunksIn(data.stream), data)
}

function needData(demand: Demand | undefined, event: SessionEvent): void {
  need(Rule.upgradeValues, demand, event, Rule.upgradeKeys)
}
