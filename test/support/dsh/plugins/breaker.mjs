/** A plugin that breaks seams of DSH for our plugin alone, and tells which of them it has used. See `../breaker.ts`. */
import { json } from 'node:stream/consumers'
import { interceptEvent, interceptMember, reloadOurs, unproxied } from './intercept.mjs'

export const inject = ['webServer', 'agents']

/** No schema takes this. */
const ODD = Symbol('another shape')

export function apply(ctx) {
  /** The break in force. */
  let now

  /** What a method does in each manner of breaking. `real` calls it. */
  const CALLS = {
    watch: (real) => real(),
    ignored: () => undefined,
    throwing() {
      throw new Error(now.message)
    },
    reshaped(real) {
      const result = real()
      // Our plugin no longer gets the way to take back what it has registered.
      if (typeof result === 'function') now.undo.push(result)
      return result instanceof Promise ? result.then(() => ODD) : ODD
    },
  }

  function viewOf(path) {
    const broken = now
    const use = (real) => {
      broken.used.add(path)
      return broken.spared-- > 0 ? real() : CALLS[broken.how](real)
    }
    return (read, callerNames) => {
      if (broken.how === 'absent') return undefined
      const value = read()
      if (typeof value === 'function') {
        // A method that is bound or kept for later has been wrapped, and is then called for DSH and not for our plugin.
        let isKept = false
        queueMicrotask(() => (isKept = true))
        function method(...args) {
          const real = () => value.apply(this, args)
          return isKept ? real() : use(real)
        }
        return Object.assign(method, { bind: (holder) => value.bind(holder) })
      }
      // A look at whether the member is there is no use of it.
      return value === undefined || callerNames.includes('hasMember') ? value : use(() => value)
    }
  }

  const ON_AGENT = {
    agent: (agent) => agent,
    session: (agent) => agent.session,
    planMode: (agent) => ctx.get('agentPresets').serviceFor(agent, 'planMode'),
  }

  /** Gives `object` with `view` in force at the end of `keys`. DSH makes some of these objects anew for each reader. */
  function viewWithin(object, [key, ...rest], view, callerNames) {
    const read = (name) =>
      typeof object[name] === 'function' ? (...args) => object[name](...args) : object[name]
    const get = (_, name) => {
      if (name !== key) return read(name)
      return rest.length > 0
        ? viewWithin(read(key), rest, view, callerNames)
        : view(() => read(key), callerNames)
    }
    return object && new Proxy({}, { get })
  }

  function breakMember(path, root) {
    const [, key, ...rest] = path.split('.')
    const holder = unproxied(root)
    const done = now.holders.get(path) ?? new Set()
    if (!holder || done.has(holder)) return
    now.holders.set(path, done.add(holder))
    const view = viewOf(path)
    const viewOfFirst = rest.length === 0 ? view : (read, names) => viewWithin(read(), rest, view, names)
    now.undo.push(interceptMember(holder, key, viewOfFirst))
  }

  function breakOnAgent(agent) {
    for (const path of now?.paths ?? []) {
      const holderOf = ON_AGENT[path.split('.')[0]]
      if (holderOf) breakMember(path, holderOf(agent))
    }
  }

  function breakEvent(name) {
    const deliver = (listener, args) => {
      if (now.how === 'absent') return args.findLast((arg) => typeof arg === 'function')?.()
      now.used.add(name)
      return now.how === 'watch' ? listener(...args) : listener(ODD, ...args.slice(1))
    }
    now.undo.push(interceptEvent(ctx, name, deliver))
  }

  const ORDERS = {
    break({ paths, how, message, spared = 0 }) {
      now = { paths, how, message, spared, used: new Set(), undo: [], holders: new Map() }
      for (const path of paths) {
        const [root] = path.split('.')
        if (path.includes('/')) breakEvent(path)
        else if (!ON_AGENT[root]) breakMember(path, ctx.get(root))
      }
      ctx.agents.list().forEach(breakOnAgent)
    },
    mend() {
      const { undo, used } = now
      for (const step of undo.toReversed()) step()
      now = undefined
      return [...used]
    },
    forgetModel: ({ sessionId }) => delete ctx.agents.get(sessionId).model,
    reload: () => reloadOurs(ctx),
    queue: ({ sessionId, message }) => ctx.agents.get(sessionId).inbox.append('next-step', message),
  }

  ctx.on('agent/created', ({ agent }) => breakOnAgent(agent), { prepend: true })
  const handler = async (request, response) => {
    const { order, ...details } = await json(request)
    const value = await ORDERS[order](details)
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ value }))
  }
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/breaker', handler }))
}
