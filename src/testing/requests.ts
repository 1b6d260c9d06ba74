/** What DSH's loop writes by itself around each model request. */
import { protectedHead } from '../surface-fold/surface.ts'
import { ROUTE, type StepId } from './replies.ts'
import { type Writer, textBlocks } from './writer.ts'

/**
 * A change to what the model is told: a new system prompt in the place of the old, one added further down, or a
 * new tool. The early formats keep all three in the request header.
 */
export type PromptUpdate = 'replace' | 'append' | 'tool'

const PROMPT_PLUGIN = { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' }

export function writeSystemPrompt(log: Writer, at: StepId, update: PromptUpdate | undefined): void {
  if (!log.format.surfaceRoles.has('system/message')) return
  const source = log.format.hasPluginKind ? PROMPT_PLUGIN : { kind: 'system-prompt' }
  const message = log.message('system', textBlocks(`System prompt ${log.nextSeq}`), source)
  const head = protectedHead(log.surface)
  if (!head || update === 'append') log.say('system/message', { ...at, message })
  else if (update === 'replace') log.replace([head], 'system/message', { ...at, message })
}

/** Gives the seq of the new node. */
export function writeRuntimeContext(log: Writer): number {
  const text = 'The file policy is workspace-write.'
  const producer = log.format.hasPluginKind ? PROMPT_PLUGIN : { kind: 'runtime-context' }
  const source = { ...producer, form: 'snapshot', sections: [{ name: 'sandbox:policy', text }] }
  return log.say('user/message', log.message('user', textBlocks(text), source))
}

/** A header is written for the first request, the first after a restart, and each that differs from the last. */
export function writeRequestHeader(log: Writer, at: StepId, update: PromptUpdate | undefined): void {
  const previous = log.latestSeq('request/header')
  const isResumed = previous < log.latestSeq('session/end-seed')
  const hasSystemNodes = log.format.surfaceRoles.has('system/message')
  const isChanged = update === 'tool' || (update !== undefined && !hasSystemNodes)
  if (previous !== -1 && !isResumed && !isChanged) return

  const old = log.latest('request/header')?.data.header
  const toolName = `tool_${log.nextSeq}`
  const added = update === 'tool' ? [toolName] : []
  const tools = [...(previous === -1 ? ['bash', 'write'].map(tool) : (old?.tools ?? [])), ...added.map(tool)]
  const system = previous === -1 || isChanged ? `System prompt ${log.nextSeq}` : old?.system
  const header = { config: ROUTE, tools, ...(!hasSystemNodes && { system }) }
  const reason = previous === -1 ? 'initial' : isResumed ? 'resume' : 'change'
  const headerSeq = log.write('request/header', { header, reason })
  if (update !== 'tool' || !log.format.surfaceRoles.has('developer/message')) return
  const message = log.message('developer', [{ type: 'tool-addition', toolName }], { kind: 'tool-registry' })
  log.say('developer/message', { ...at, message, headerSeq })
}

function tool(name: string): object {
  return { name, description: `The ${name} tool.`, parameters: { type: 'object' } }
}
