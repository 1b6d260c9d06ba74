/** Breaks one seam of a real DSH's page, for the plugin alone: DSH's own code goes on using the part as it is. */
import type { Page } from 'playwright-core'
import { hookPlugin } from './plugin-hook.ts'

export const WAYS_TO_BREAK = ['absent', 'throwing', 'reshaped'] as const

/** Pass it as `prepare`. */
export const breakableSeams = (page: Page) => hookPlugin(page, breakable)

/** Loads the plugin again, with this entry of its table broken, or with none. */
export function reloadPlugin(page: Page, broken?: { seam: object; way: string }) {
  return page.evaluate((wanted) => window.seams.reload(wanted), broken)
}

export const seamStates = (page: Page) => page.evaluate(() => window.seams.states())

/** It runs in the page. */
function breakable(factory, require) {
  let seam = {}
  let way
  let root
  const fail = () => {
    throw new Error('broken on purpose')
  }
  const brokenFunction = () =>
    ({ absent: undefined, throwing: fail, reshaped: () => ({ other: 'shape' }) })[way]

  /** `target`, but with these getters for some of its members. */
  const masked = (target, getters) =>
    new Proxy(
      {},
      {
        get(_, key) {
          if (Object.hasOwn(getters, key)) return getters[key]()
          return typeof target[key] === 'function' ? target[key].bind(target) : target[key]
        },
        set: (_, key, value) => Reflect.set(target, key, value),
      },
    )

  function along(target, [step, ...rest]) {
    if (target === undefined) return undefined
    const name = step.replace('()', '')
    if (rest.length === 0) return masked(target, { [name]: brokenFunction })
    const call = (...args) => along(target[name](...args), rest)
    return masked(target, { [name]: () => (step === name ? along(target[name], rest) : call) })
  }

  /** The entry is frozen, or it hands its props to our component in another shape. */
  function brokenEntry(entry) {
    const { createElement } = require('react')
    const shipped = entry.component
    const reshaped = ({ inner }) => createElement(shipped, inner)
    let current = reshaped
    return {
      options: entry.options,
      get component() {
        return current
      },
      set component(component) {
        if (way === 'throwing') fail()
        current = component
        entry.component = component === reshaped ? shipped : (inner) => createElement(component, { inner })
      },
    }
  }

  function brokenSlots(slots, brokenEntries) {
    const isInCell = ({ options }) => seam.cells.includes(options.key ?? options.id ?? '')
    const entries = (slot) =>
      slots.entries(slot).flatMap((entry) => {
        if (slot !== seam.slot || !isInCell(entry)) return entry
        if (!brokenEntries.has(entry)) brokenEntries.set(entry, brokenEntry(entry))
        return way === 'absent' ? [] : brokenEntries.get(entry)
      })
    const inject = (slot, fill) => (slot === seam.slot ? () => undefined : slots.inject(slot, fill))
    // A slot of another kind refuses the key or the id.
    const register = (seat, component) => {
      if (seat.name !== seam.slot) return slots.register(seat, component)
      return way === 'throwing' ? fail() : slots.register({ name: seat.name }, component)
    }
    if (seam.cells) return masked(slots, { entries: () => entries })
    return masked(slots, way === 'absent' ? { inject: () => inject } : { register: () => register })
  }

  function brokenContext(ctx) {
    const brokenEntries = new Map()
    const method = seam.slot ? 'slots.' : (seam.method ?? '')
    // The name of a service may have a dot in it.
    const service = /^(remote\.)?\w*/.exec(method)[0]
    const path = method.slice(service.length + 1).split('.')
    const broken = (found) => (seam.slot ? brokenSlots(found, brokenEntries) : along(found, path))
    return masked(ctx, {
      [service]: () => broken(ctx[service]),
      get: () => (name) => (name === service ? broken(ctx.get(name)) : ctx.get(name)),
      inject: () => (names, setUp) => ctx.inject(names, (inner) => setUp(brokenContext(inner))),
    })
  }

  const brokenComponents = (components) =>
    new Proxy(
      { ...components },
      {
        get: (_, name) =>
          name !== seam.component ? components[name] : way === 'reshaped' ? {} : brokenFunction(),
      },
    )

  const querySelector = document.querySelector.bind(document)
  document.querySelector = (selector) =>
    selector === seam.selector ? (brokenFunction()?.() ?? null) : querySelector(selector)

  const plugin = factory((name) =>
    name.includes('primitives') ? brokenComponents(require(name)) : require(name),
  )
  window.seams = {
    states: () => plugin.seamStates.getSnapshot(),
    async reload(broken) {
      const entry = [...root.get('loader').entries()].find(({ options }) => options.name === 'dsh-recall-kit')
      await entry.update({ disabled: true })
      ;({ seam = {}, way } = broken ?? {})
      await entry.update({ disabled: false })
    },
  }
  return {
    ...plugin,
    apply(ctx) {
      root = ctx.root
      plugin.apply(brokenContext(ctx))
    },
  }
}
