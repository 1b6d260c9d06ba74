/** The event types that DSH knows. DSH adds to v4 without a version bump: extend `SINCE_V4` then. */

const list = (names: string): string[] => names.trim().split(/\s+/)

const ALWAYS = list(`
  user/message assistant/message tool/result tool/call
  turn/start turn/end step/start step/end session/end-seed
  request/header request/context llm/retry llm/retry-started model/selection
  tool-workflow/run-start tool-workflow/run-end tool-workflow/agent-start tool-workflow/agent-end
  web/deepseek-search-llm-request
  compaction/start compaction/summary compaction/end compaction/prune
  agent/inbox/spliced command/run command/done hook/invoked hook/result
  agent-preset/selected approval/asked approval/decided approval/policy permission/preset plan/mode sandbox/mode
  goal/change schedule/change todo/write session/title session/title-llm-request
  subagent/descriptor subagent/model-selection-policy
  team/member team/task team/message/queued team/message/delivered
  feedback/record session-log-deepseek/delivery-accepted`)

export const RETIRED_SUB_CALL_TYPES = list('tool/code-dispatch tool/code-dispatch-start')

/** DSH 0.1 refuses these whether they are marked ignorable or not. */
export const RETIRED_EARLY_TYPES: ReadonlySet<string> = new Set(list('request/header-delta mode/set'))

const SINCE_V2 = list('assistant/attempt feedback/message-put feedback/message-delete')

const SINCE_V3 = list(`
  system/message image/offload tool/ptc-dispatch-start tool/ptc-dispatch
  subagent/catalog deliverables/presented workspace/changes`)

const SINCE_V4 = list(`
  developer/message agent/retry action-cards/decision job/registered job/settled
  subagent-name/bound team/mode working-directory/change workspace-root/change`)

export function knownTypes(version: number): ReadonlySet<string> {
  return new Set([
    ...ALWAYS,
    ...(version < 2 ? ['assistant/chunk'] : SINCE_V2),
    ...(version < 3 ? RETIRED_SUB_CALL_TYPES : SINCE_V3),
    ...(version < 4 ? [] : SINCE_V4),
  ])
}

/** The types that put a node on the surface, each with the role of its message. */
export function surfaceRoles(version: number): ReadonlyMap<string, string> {
  const roles = new Map([
    ['user/message', 'user'],
    ['assistant/message', 'assistant'],
    ['tool/result', version < 4 ? 'user' : 'tool'],
  ])
  if (version >= 3) roles.set('system/message', 'system')
  if (version >= 4) roles.set('developer/message', 'developer')
  return roles
}
