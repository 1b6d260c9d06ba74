/**
 * Every use that the host half makes of DSH. Each seam is told by its shape, never by a version, and what it gives is
 * checked here. To add one, describe the member in `types.ts` and list it below: `/recall/status` then reports it, and
 * `test/e2e/seams.test.ts` breaks it.
 */
import type { IncomingMessage } from 'node:http'
import * as v from 'valibot'
import type { BlockOf, Message } from '../../../log/content.ts'
import type { EventDraft, SessionEvent, SessionHeader } from '../../../log/events.ts'
import { isText, members } from '../../../log/json.ts'
import { reasonOf } from '../warn.ts'
import { event, gate, helpful, needed, via, waterfall } from './seam.ts'
import { shadow } from './shadow.ts'
import * as shape from './shapes.ts'
import type {
  Actor,
  Agent,
  Cause,
  FileTarget,
  Handler,
  Holders,
  Model,
  Observation,
  Queue,
  Session,
  StepDecision,
  TelemetryRecord,
  ToolHistory,
} from './types.ts'

/** The resolver's refusals, by their codes in DSH 0.1 and in 0.2. Its `agent-busy` means a subagent. */
const LOOKUP_REFUSALS = new Map<unknown, 'not-found' | 'subagent' | 'writer-held'>([
  ['session-not-found', 'not-found'],
  ['session/not-found', 'not-found'],
  ['agent-busy', 'subagent'],
  ['session/agent-busy', 'subagent'],
  ['session/writer-held', 'writer-held'],
])

/** The registry that publishes `events` names an owner by its id. */
const ownerFor = (jobs: Holders['jobs'], agent: Agent): Agent | string => (jobs.events ? agent.id : agent)

/** DSH refuses an attachment that is too large or is no real image. That is no failure of the seam. */
async function storedOrRefused(
  saving: Promise<BlockOf<'file'>['attachment']>,
): Promise<{ attachment: BlockOf<'file'>['attachment'] } | { refusal: string }> {
  try {
    return { attachment: await saving }
  } catch (error) {
    if (members(error).name === 'AttachmentError') return { refusal: reasonOf(error) }
    throw error
  }
}

/** DSH has looked for a stored log, and cannot read it. That is the log's fault, and not the seam's. */
const isRefusalToRead = (error: unknown): boolean => String(members(error).code).startsWith('SESSION_QUERY_')

const serving = {
  /** Returns the way to take the route down. */
  addRoute: needed(
    { gives: v.function() },
    via('webServer.register', (web, route: { kind: 'exact' | 'prefix'; path: string; handler: Handler }) =>
      web.register(route),
    ),
  ),
  /** The status with which DSH's own API would refuse this request, or 200. DSH 0.1.0 has no login. */
  admission: needed(
    { gives: v.number(), optional: true },
    via('connection.admit', (connection, request: IncomingMessage) => {
      const { rejection, peer } = connection.admit(request)
      if (rejection !== undefined || !peer) return rejection as number
      return peer.principal === undefined || peer.principal.kind === 'owner' ? 200 : 403
    }),
    via(
      'connection.requestRejection',
      (connection, request: IncomingMessage) => connection.requestRejection(request) ?? 200,
    ),
  ),
  /** DSH 0.1.0's other names for this machine. Every later DSH has a login, and gives undefined. */
  trustedHosts: helpful(
    'other',
    { gives: v.optional(v.array(v.string())), optional: true },
    via('connection.trustedHosts', (connection) => (connection.fetch ? undefined : connection.trustedHosts)),
  ),
  /** Settles once every plugin has loaded, with false if the boot has failed. */
  boot: helpful(
    'other',
    {},
    via('loader.await', (loader) =>
      loader.await().then(
        () => true,
        () => false,
      ),
    ),
  ),
  /** A file of DSH's own installation. */
  installedAt: helpful(
    'other',
    { gives: v.string(), optional: true },
    via('profileContext.installAnchor', (profile) => profile.installAnchor),
  ),
}

const reading = {
  /** The session's agent. DSH's own resolver resumes a stored session, with its preset and model. */
  resolveAgent: needed(
    { resolves: v.union([shape.AGENT, v.picklist([...LOOKUP_REFUSALS.values()])]) },
    via('typert.lookups.get', async ({ lookups }, sessionId: string) => {
      try {
        return (await lookups.get('agent').resolve(sessionId)) ?? 'not-found'
      } catch (error) {
        // DSH 0.1 wraps the failure that 0.2 throws.
        const { code, message } = members(members(error).failure ?? error)
        const refusal = LOOKUP_REFUSALS.get(code)
        if (refusal) return refusal
        throw new Error(`the session cannot be opened: ${String(message)}`, { cause: error })
      }
    }),
  ),
  liveAgents: helpful(
    'subagents',
    { gives: v.array(shape.AGENT) },
    via('agents.list', (agents) => agents.list()),
  ),
  liveSession: needed(
    { gives: v.optional(shape.SESSION) },
    via('sessions.get', (sessions, sessionId: string) => sessions.get(sessionId)),
  ),
  /** Reads a session that is not live, and does not resume it. Undefined if there is no such session. */
  storedSession: needed(
    {
      resolves: v.optional(
        v.union([v.object({ header: shape.HEADER, events: shape.EVENTS }), v.literal('refused')]),
      ),
    },
    via('sessionQuery.observeSession', async (query, sessionId: string) => {
      try {
        const lease = await query.observeSession(sessionId, { projectionMode: 'none' })
        try {
          return { header: lease.header, events: [...lease.events] }
        } finally {
          lease[Symbol.dispose]()
        }
      } catch (error) {
        if (members(error).code === 'SESSION_QUERY_SESSION_NOT_FOUND') return undefined
        if (isRefusalToRead(error)) return 'refused' as const
        throw error
      }
    }),
    via('sessionPersistence.inspect', async (store, sessionId: string) => {
      try {
        const { meta, events } = await store.inspect(sessionId)
        return { header: meta, events: [...events] }
      } catch (error) {
        // DSH 0.1.0 gives this failure no code.
        if (reasonOf(error).endsWith(' not found')) return undefined
        throw error
      }
    }),
  ),
  eventsFrom: needed(
    { gives: shape.EVENTS },
    via('session.snapshotEvents', (session, fromSeq: number) => session.snapshotEvents(fromSeq)),
    via('session.events', (session, fromSeq: number) => session.events.slice(fromSeq)),
  ),
  /** How many events a fork copied from its parent. DSH 0.1.0 says so in the header. */
  inheritedCount: helpful(
    'other',
    { gives: v.number(), optional: true },
    via('session.inheritedEventCount', (session) => session.inheritedEventCount),
  ),
  /** Older lines take no files as attachments. */
  fileBytes: needed(
    { gives: shape.BYTES, optional: true },
    via('attachments.readFileStream', (attachments, file: BlockOf<'file'>['attachment']) =>
      attachments.readFileStream(file),
    ),
  ),
}

/** A request that may lead to a write is refused at once unless all of these are there. */
export const writing = {
  append: needed(
    {},
    via('session.append', (session, { type, data, surfaceOp, sourceEventSeqs }: EventDraft) => {
      const { seq } = session
      const result = session.append(type, data, { surfaceOp, sourceEventSeqs })
      if (session.seq === seq) throw new Error(`the log did not take ${type}`)
      return result
    }),
  ),
  flush: needed(
    { resolves: v.boolean() },
    via('sessions.flush', (sessions, session: Session) => sessions.flush(session)),
  ),
  /** With `wake`, an idle agent starts a turn. */
  send: needed(
    {},
    via('agent.send', (agent, message: Message, queue: Queue, wake: boolean) =>
      agent.send(message, queue, wake),
    ),
  ),
  cancel: needed(
    {},
    via('agent.cancel', (agent, cause: Cause, options?: { keepInbox: true }) => agent.cancel(cause, options)),
  ),
  whenIdle: needed(
    { resolves: v.unknown() },
    via('agent.whenIdle', (agent) => agent.whenIdle()),
  ),
  /** Holds back new turns until `job` settles, or says why it cannot. */
  maintain: needed(
    { resolves: v.picklist(['done', 'active', 'closing']) },
    via('agent.runMaintenance', async (agent, job: () => Promise<'done'>) => {
      try {
        return await agent.runMaintenance(job)
      } catch (error) {
        if (members(error).code === 'AGENT_CLOSED') return 'closing'
        // DSH gives this refusal no code.
        if (agent.status === 'running' || reasonOf(error).includes('active work')) return 'active'
        throw error
      }
    }),
  ),
  nextStep: needed(
    { gives: shape.MESSAGES },
    via('agent.inbox.nextStep', ({ inbox }) => inbox.nextStep),
  ),
  nextTurn: needed(
    { gives: shape.MESSAGES },
    via('agent.inbox.nextTurn', ({ inbox }) => inbox.nextTurn),
  ),
  queueFirst: needed(
    {},
    via('agent.inbox.prepend', ({ inbox }, queue: Queue, message: Message) => inbox.prepend(queue, message)),
  ),
  replaceQueued: needed(
    {},
    via('agent.inbox.replace', ({ inbox }, message: Message) => inbox.replace(message.id, message)),
  ),
  unqueue: needed(
    {},
    via('agent.inbox.remove', ({ inbox }, messageId: string) => inbox.remove(messageId)),
  ),
}

/** What turns have started, and what they did to files. */
const work = {
  jobs: helpful(
    'jobs',
    { gives: v.array(shape.JOB), expected: true },
    via('jobs.list', (jobs, agent: Agent) => jobs.list(ownerFor(jobs, agent))),
  ),
  stopJob: helpful(
    'jobs',
    {},
    via('jobs.kill', (jobs, agent: Agent, jobId: string) =>
      jobs.kill(jobId, ownerFor(jobs, agent), 'stopped by the user'),
    ),
  ),
  /** Every schedule of this DSH, whichever session it is for. */
  schedules: helpful(
    'schedules',
    { resolves: v.array(shape.SCHEDULE), expected: true },
    via('schedule.catalog', (schedule) => schedule.catalog()),
  ),
  /** Pauses or resumes a schedule. DSH tells each session of the change, except the one that is said to have made it. */
  setScheduleActive: helpful(
    'schedules',
    { resolves: v.unknown(), optional: true },
    via('schedule.edit', async (schedule, agent: Agent, id: string, active: boolean) => {
      const { code } = members(await schedule.edit({ id, action: 'update', patch: { active } }, agent.id))
      if (isText(code)) throw new Error(code)
    }),
  ),
  /** The files that differed after a turn. DSH knows only the turns since it started. */
  workspaceChanges: helpful(
    'files',
    { gives: v.optional(shape.CHANGES), expected: true },
    via('workspaceChanges.summary', (changes, sessionId: string, seq: number) =>
      changes.summary(sessionId, seq),
    ),
  ),
  /** How the file at this index of that list differed. */
  workspaceDiff: helpful(
    'files',
    { resolves: v.optional(shape.COMPARISON), expected: true },
    via('workspaceChanges.diff', (changes, sessionId: string, seq: number, index: number) =>
      changes.diff(sessionId, seq, index, new AbortController().signal),
    ),
  ),
}

/** What a write keeps in step with the conversation. */
const state = {
  tokens: helpful(
    'meter',
    { gives: v.pipe(v.number(), v.safeInteger(), v.minValue(0)) },
    via('tokenMeter.estimateMessage', (meter, message: Message) => meter.estimateMessage(message)),
  ),
  /**
   * After any replacement, DSH starts a new series of requests: it folds the updates of its system prompt and tools
   * into the request's head, which costs the provider's cache and makes thinking signatures stale. This has it pass
   * over ours, as it would after a restart. A compaction that it has yet to act on still counts.
   */
  continueSeries: helpful(
    'cache',
    { optional: true },
    via('agent.requestSurfaceGeneration', (agent, replacements: number) => {
      agent.requestSurfaceGeneration = v.parse(v.number(), agent.requestSurfaceGeneration) + replacements
    }),
  ),
  /** Has `amend` change the tool history whenever DSH asks for it. */
  amendToolHistory: helpful(
    'cache',
    { optional: true },
    via('session.toolHistory', (session, amend: (history: ToolHistory) => ToolHistory) => {
      const read = session.toolHistory.bind(session)
      session.toolHistory = () => amend(read())
    }),
  ),
  /** A preset keeps this service to itself. */
  planMode: helpful(
    'plan-mode',
    { gives: v.optional(v.object({})) },
    via('agentPresets.serviceFor', (presets, agent: Agent) => presets.serviceFor(agent, 'planMode')),
  ),
  /** `pending` is a change that waits for the next step. */
  planState: helpful(
    'plan-mode',
    { gives: v.object({ active: v.boolean(), pending: v.optional(v.boolean()) }) },
    via('planMode.get', (planMode, agent: Agent) => planMode.get(agent)),
  ),
  enterPlanMode: helpful(
    'plan-mode',
    {},
    via('planMode.set', (planMode, agent: Agent) => planMode.set(agent, true)),
  ),
  /** Has the model title a session. Nobody waits for that, and if the model fails, the title stays as it is. */
  refreshTitle: helpful(
    'title',
    {},
    via('sessionTitle.refresh', (titles, session: Session, signal?: AbortSignal) => {
      Promise.resolve(titles.refresh(session, signal)).catch(() => 'the title stays')
    }),
  ),
  /** Private to DSH. A profile that does not ask the model for titles has none. */
  titleProvider: helpful(
    'title',
    { gives: v.object({ generate: v.function() }), optional: true },
    via('sessionTitle.registration', ({ registration }) => registration.provider),
  ),
  /**
   * Private to DSH, which copies and searches the whole log for its title whenever a prompt is appended. A copied prompt
   * changes no title, so this has DSH pass over prompts until the result is called.
   */
  pauseTitles: helpful(
    'title',
    { optional: true },
    via('sessionTitle.onUserMessage', (titles) => shadow(titles, 'onUserMessage', () => undefined)),
  ),
  /** DSH lists a stored session under the title in this cache, and would otherwise write it some time later. */
  saveListing: helpful(
    'title',
    { resolves: v.unknown() },
    via('sessionProjectionCache.write', (cache, session: Session) => cache.write(session)),
  ),
}

/** Whether DSH's own composer could send a message. */
const resending = {
  archivedIds: helpful(
    'resend',
    { gives: v.array(v.string()) },
    via('workspaceRegistry.archivedSessionIds', (registry) => registry.archivedSessionIds),
  ),
  /** The model of the next request, in a DSH later than 0.2.1. */
  currentModel: helpful(
    'resend',
    { gives: v.optional(shape.MODEL), optional: true },
    via('agent.model.current', ({ model }) => model.current()),
  ),
  /** A model that has been chosen and not yet used. DSH 0.1.0 keeps that to itself. */
  pendingModel: helpful(
    'resend',
    { gives: v.optional(v.object({ pending: v.nullable(shape.MODEL) })), optional: true },
    via('sessionProjections.stateOf', (projections, session: Session) =>
      projections.stateOf(session, 'modelSelection'),
    ),
  ),
  lastRequest: helpful(
    'resend',
    { gives: v.optional(v.object({ config: shape.MODEL })) },
    via('session.requestHeader', (session) => session.requestHeader()),
  ),
  storeImage: needed(
    { resolves: shape.STORED },
    via(
      'attachments.saveImages',
      (attachments, image: { name: string; mediaType: string; data: Uint8Array }) =>
        storedOrRefused(attachments.saveImages([image]).then(([attachment]) => attachment)),
    ),
  ),
  /** Older lines take no files as attachments. */
  storeFile: needed(
    { resolves: shape.STORED, optional: true },
    via('attachments.saveFile', (attachments, file: { name: string; data: Uint8Array }) =>
      storedOrRefused(attachments.saveFile(file)),
    ),
  ),
  modelInfo: helpful(
    'resend',
    { resolves: v.object({ inputModalities: v.optional(v.array(v.string())) }) },
    via('llm.resolveModelInfo', (llm, { provider, model }: Model) => llm.resolveModelInfo(provider, model)),
  ),
}

/** The ways in which a session's events leave the machine. */
const uploading = {
  requestExtensions: helpful(
    'upload',
    { gives: v.object({ prepare: v.function() }), expected: true },
    via('deepseekLlmApiExtensions.prepare', (registry) => registry),
  ),
  onStoredFeedback: event<[{ meta: SessionHeader; events: readonly SessionEvent[] }]>(
    'upload',
    'feedback/committed',
    v.tuple([shape.STORED_LOG]),
  ),
  allowRecord: gate<[TelemetryRecord]>(
    'upload',
    'session-telemetry/record',
    v.tuple([shape.TELEMETRY_RECORD]),
  ),
}

/** The rows of DSH's cache from which it lists a session. An event that they have seen twice does them no harm. */
const LISTING_ROWS = ['title', 'sessionListMetadata']

/** For stored logs that DSH refuses, and for turns that fail. A recall needs none of these. */
const rescuing = {
  /** The folder of all sessions. Without this, it is taken to be the usual one. */
  sessionRoot: helpful(
    'other',
    { gives: v.string(), optional: true },
    via('sessionPersistence.root', (store) => store.root),
  ),
  /** DSH began to lock a session when it began to open one through a handle. */
  takesLocks: helpful(
    'other',
    { gives: v.boolean(), optional: true },
    via('sessionPersistence.open', (store) => typeof store.open === 'function'),
  ),
  /** Whether DSH can read a stored session and fold its state. It does not resume the session. */
  opensSession: helpful(
    'other',
    { resolves: v.boolean(), optional: true },
    via('sessionQuery.observeSession', async (query, sessionId: string) => {
      try {
        const lease = await query.observeSession(sessionId, { projectionMode: 'all' })
        lease[Symbol.dispose]()
        return true
      } catch (error) {
        if (isRefusalToRead(error)) return false
        throw error
      }
    }),
  ),
  /**
   * Private to DSH, which keeps its cache in memory, and would resume a rewritten log from the old one's state. This
   * leaves of a session's record only what gives it its title and its date in DSH's list.
   */
  trimCache: helpful(
    'other',
    { resolves: v.literal(true), optional: true },
    via('sessionProjectionCache.table.put', async ({ table }, sessionId: string) => {
      const record = table.get(sessionId)
      const rows = Object.entries(record?.rows ?? {}).filter(([key]) => LISTING_ROWS.includes(key))
      if (record) await table.put(sessionId, { ...record, rows: Object.fromEntries(rows) })
      return true
    }),
  ),
  /** Whether an image is in DSH's store, and whole. */
  hasImage: helpful(
    'other',
    { resolves: v.boolean(), optional: true },
    via('attachments.readImage', async (attachments, image: BlockOf<'image'>['attachment']) => {
      try {
        await attachments.readImage(image)
        return true
      } catch (error) {
        if (String(members(error).code).startsWith('ATTACHMENT_')) return false
        throw error
      }
    }),
  ),
}

const events = {
  onEvent: event<[Session, SessionEvent]>('other', 'session/event', v.tuple([shape.SESSION, shape.EVENT])),
  onAgent: event<[{ agent: Agent }]>('other', 'agent/created', v.tuple([shape.WITH_AGENT])),
  onStatus: event<[{ agent: Agent }]>('other', 'agent/status', v.tuple([shape.WITH_AGENT])),
  beforeStep: waterfall<[StepDecision, { agent: Agent; turn: number; step: number }]>(
    'other',
    'agent/pre-step',
    v.tuple([shape.STEP_DECISION, shape.STEP]),
  ),
  onFileSeen: event<[FileTarget, Observation, Actor]>(
    'files',
    'fs/observed',
    v.tuple([shape.FILE_TARGET, shape.OBSERVATION, shape.ACTOR]),
  ),
  beforeWrite: waterfall<[unknown, FileTarget, Actor]>('files', 'fs/write-intent', shape.INTENT),
  beforeEdit: waterfall<[unknown, FileTarget, Actor]>('files', 'fs/edit-intent', shape.INTENT),
}

export const dsh = {
  ...serving,
  ...reading,
  ...writing,
  ...work,
  ...state,
  ...resending,
  ...rescuing,
  ...uploading,
  ...events,
}
