/** A plugin that gives the host of real DSH 0.2.1 the shapes of later versions, which we can read and not run. */
import { join, relative } from 'node:path'
import { interceptMember, unproxied } from './intercept.mjs'

export const inject = [
  'agents',
  'commands',
  'connection',
  'schedule',
  'sessionController',
  'sessionProjections',
  'subagents',
  'tools',
  'workspaceChanges',
]

export function apply(ctx) {
  removedMembers(ctx)
  schedules(ctx)
  subagentNames(ctx)
  worktreePaths(ctx)
  returnedClaims(ctx)
}

const message = (text, source) => ({
  id: crypto.randomUUID(),
  role: 'user',
  content: [{ type: 'text', text }],
  source,
})

/** `change` gets the real tool, and gives the members to put in the place of its own. */
function reshapeTool(ctx, wanted, change) {
  const tools = unproxied(ctx.tools)
  const { resolveExecution } = tools
  tools.resolveExecution = function (name, ...rest) {
    const tool = resolveExecution.call(this, name, ...rest)
    return tool && name === wanted ? { ...tool, ...change(tool) } : tool
  }
}

const answering = (tool, render) => ({
  ...tool.output,
  render: (args, value) => [{ type: 'text', text: render(args, value) }],
})

/** After 0.2.2: two members are gone, and an agent knows its own model. */
function removedMembers(ctx) {
  const gone = { sessionController: 'inspect', connection: 'requestRejection' }
  for (const [name, key] of Object.entries(gone)) interceptMember(unproxied(ctx[name]), key, () => undefined)
  ctx.on('agent/created', ({ agent }) => {
    const { session } = agent
    const chosen = () => ctx.sessionProjections.stateOf(session, 'modelSelection')?.pending
    agent.model = { current: () => chosen() ?? session.requestHeader()?.config }
  })
}

/**
 * After 0.2.2-alpha.2: the list is a page of every task, a task has a target and can be paused, and the sessions that
 * it involves are told of an edit. `/pause ID` pauses one as the page would.
 */
function schedules(ctx) {
  const schedule = unproxied(ctx.schedule)
  const extras = new Map()
  const catalog = schedule.catalog.bind(schedule)
  const laterCatalog = async () =>
    (await catalog()).map(({ sessionId, status, ...task }) => {
      const { kind = 'session', isPaused, updatedAt } = extras.get(task.id) ?? {}
      const laterStatus = isPaused ? 'paused' : status === 'active' ? status : 'ended'
      return { ...task, target: { kind, sessionId }, status: laterStatus, updatedAt }
    })
  interceptMember(schedule, 'catalog', () => laterCatalog)
  interceptMember(schedule, 'list', () => async () => {
    const items = await laterCatalog()
    return { items, shown: items.length, total: items.length, limit: 50, offset: 0 }
  })

  schedule.edit = async ({ id, patch: { active } }, actorSessionId) => {
    const tasks = (await schedule.getDomain()).table('tasks')
    await tasks.put(id, { ...tasks.get(id), status: active ? 'active' : 'inactive' })
    const extra = extras.get(id)
    Object.assign(extra, { isPaused: !active, updatedAt: new Date(Date.now()).toISOString() })
    const notice = `[SCHEDULE CHANGE]\nchange: updated\nschedule_id_json: "${id}"`
    if (actorSessionId !== extra.creator.id) extra.creator.inject(message(notice, { kind: 'schedule' }))
    return { id, updated: true }
  }
  ctx.commands.register({
    name: 'pause',
    description: 'Pause a schedule',
    input: { hint: 'id' },
    async handler({ rawInput }) {
      await schedule.edit({ id: rawInput.trim(), patch: { active: false } })
      return { kind: 'success' }
    },
  })

  reshapeTool(ctx, 'schedule_create', (tool) => ({
    async execute({ target, ...args }, exec) {
      const { cwd } = exec.agent.session.header
      const other = target === 'new_once' && (await ctx.sessionController.create({ cwd }))
      const agent = other ? ctx.agents.get(other.sessionId) : exec.agent
      const task = await tool.execute(args, { ...exec, agent })
      extras.set(task.id, { kind: other ? target : 'session', creator: exec.agent })
      return task
    },
    output: answering(tool, (_, task) => JSON.stringify({ title: task.title, ...task })),
  }))
}

/** After 0.2.2-alpha.3: a subagent has a name, and any of them may write to `lead`, the session at the top. */
function subagentNames(ctx) {
  const nameByLabel = new Map()
  const idByName = new Map()

  // DSH 0.2.1's own projection takes no version 3.
  const { def } = unproxied(ctx.sessionProjections).registrations.get('subagentCatalog')
  const { apply: fold } = def
  def.apply = (state, event) => {
    if (event.type !== 'subagent/catalog') return fold(state, event)
    const { name: _, ...data } = event.data
    return fold(state, { ...event, data: { ...data, version: 0 } })
  }
  ctx.on('agent/created', ({ agent: { session } }) => {
    const { append } = session
    session.append = (type, data, ...rest) => {
      const name = type === 'subagent/catalog' && nameByLabel.get(data.label)
      if (name) idByName.set(name, data.childId)
      return append.call(session, type, name ? { ...data, version: 3, name } : data, ...rest)
    }
  })

  reshapeTool(ctx, 'subagent', (tool) => ({
    execute({ name, ...args }, exec) {
      nameByLabel.set(args.description, name)
      return tool.execute(args, exec)
    },
    output: answering(tool, ({ name }, { subagentId }) => `started subagent ${name ?? subagentId}`),
  }))
  reshapeTool(ctx, 'send_message', (tool) => ({
    async execute({ agent: path, message: text }, exec) {
      if (path !== 'lead') {
        const [recipient, creator] = path
          .split('/')
          .toReversed()
          .map((name) => idByName.get(name))
        const agent = creator ? ctx.agents.get(creator) : exec.agent
        return tool.execute({ agent_id: recipient, message: text }, { ...exec, agent })
      }
      let lead = exec.agent
      while (lead.session.header.origin === 'subagent')
        lead = ctx.agents.get(lead.session.header.parentSession)
      const sent = message(text, { kind: 'agent-message', form: 'relay', senderSessionId: exec.agent.id })
      lead.steer(sent)
      return { messageId: sent.id }
    },
    output: answering(tool, ({ agent }) => `message delivered to agent ${agent}`),
  }))
}

/** After 0.2.2-rc.3: a turn's paths start at the folder in which it began. Here that is `worktree`, if they all lie in it. */
function worktreePaths(ctx) {
  const changes = unproxied(ctx.workspaceChanges)
  const { summary } = changes
  changes.summary = (...args) => {
    const found = summary(...args)
    if (!found?.files.every(({ path }) => path.startsWith('worktree/'))) return found
    const files = found.files.map((file) => ({ ...file, path: relative('worktree', file.path) }))
    return { ...found, cwd: join(found.cwd, 'worktree'), files }
  }
}

/** After 0.2.2: a turn that ends before its first step puts what it has claimed at the head of the queue. */
function returnedClaims(ctx) {
  ctx.on('agent/created', ({ agent: { session, inbox } }) => {
    let claimed = []
    const { claim } = inbox
    inbox.claim = (...args) => (claimed = claim.apply(inbox, args))
    const { append } = session
    session.append = (type, ...rest) => {
      if (type === 'turn/end') {
        const waiting = new Set([...inbox.nextStep, ...inbox.nextTurn].map(({ id }) => id))
        for (const each of claimed.toReversed()) if (!waiting.has(each.id)) inbox.prepend('next-turn', each)
      }
      const event = append.call(session, type, ...rest)
      if (type === 'step/start' || type === 'turn/end') claimed = []
      return event
    }
  })
}
