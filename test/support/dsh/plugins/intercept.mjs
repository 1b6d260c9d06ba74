/** For test plugins inside DSH: shows our plugin another DSH, while DSH's own code goes on seeing the real one. */

const OURS = 'dsh-recall-kit'
/** Code that reads a member on behalf of their caller. */
const GO_BETWEENS = /[\\/](?:cordis|valibot)[\\/]|(?:intercept|breaker)\.mjs|^node:/

/** Cordis hands out a proxy for each service. */
export const unproxied = (service) => service?.[Symbol.for('cordis.original')] ?? service

function callers() {
  const before = Object.getOwnPropertyDescriptors(Error)
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 32 })
  const { stack } = new Error()
  Object.assign(Error, {
    prepareStackTrace: before.prepareStackTrace?.value,
    stackTraceLimit: before.stackTraceLimit.value,
  })
  return stack.filter((frame) => !GO_BETWEENS.test(frame.getFileName() ?? 'node:'))
}

/**
 * Whenever our plugin reads `holder[key]`, it gets `view(read, callerNames)` instead, where `read` gives the real value.
 * Returns the way to stop.
 */
export function interceptMember(holder, key, view) {
  let own = Object.getOwnPropertyDescriptor(holder, key)
  const read = (receiver) =>
    own ? (own.get?.call(receiver) ?? own.value) : Reflect.get(Object.getPrototypeOf(holder), key, receiver)
  Object.defineProperty(holder, key, {
    configurable: true,
    get() {
      const frames = callers()
      if (!frames[0]?.getFileName().includes(`${OURS}/dist/`)) return read(this)
      const names = frames.map((frame) => frame.getFunctionName())
      return view(() => read(this), names)
    },
    set(value) {
      own = { value, configurable: true, enumerable: true, writable: true }
    },
  })
  return () => (own ? Object.defineProperty(holder, key, own) : delete holder[key])
}

/** Has `deliver(listener, args)` called in the place of each listener of ours for this event. Returns the way to stop. */
export function interceptEvent(ctx, name, deliver) {
  const touched = new Set()
  const stop = ctx.on(
    'internal/dispatch',
    (_, dispatched) => {
      if (dispatched !== name) return
      for (const { callback, ctx: owner } of ctx.events._hooks[name] ?? []) {
        if (owner.fiber.name !== OURS) continue
        touched.add(callback)
        // Cordis binds a listener for each dispatch, and finds it by its identity to remove it.
        callback.bind =
          () =>
          (...args) =>
            deliver(callback, args)
      }
    },
    { global: true },
  )
  return () => {
    stop()
    for (const callback of touched) delete callback.bind
  }
}

/** Loads our plugin anew, as DSH does when it is switched off and on. */
export async function reloadOurs(ctx) {
  const runtime = [...ctx.registry.values()].find(({ name }) => name === OURS)
  for (const fiber of runtime.fibers) await fiber.restart()
}
