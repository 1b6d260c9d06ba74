/** The two ways into DSH's slots: adding an entry, and wrapping the entries that are there. */
import { createContext, createElement, memo, useContext, type FunctionComponent, type ReactNode } from 'react'
import * as v from 'valibot'
import { members } from '../../../log/json.ts'
import { PLUGIN_NAME } from '../../../recall/format/tombstone.ts'
import { Guard } from './guard.tsx'
import { SEAMS, setSeamState, trySeam, type SeamWith } from './seams.ts'
import type { Cell, Context, Dispose, SessionProps, SlotEntry } from './types.ts'

type Cells = readonly string[]

const SESSION_PROPS = v.object({
  sessionId: v.string(),
  useSession: v.function(),
  useProjection: v.function(),
})

/** Adds a component to the seam's slot, until the context ends. */
export function addToSlot<Props extends object>(
  ctx: Context,
  seam: SeamWith<'slot'>,
  Component: FunctionComponent<Props>,
  cell: Cell = { id: PLUGIN_NAME },
): void {
  const name = SEAMS[seam].slot
  const Guarded = (props: Props): ReactNode =>
    createElement(Guard, { seam, children: createElement(Component, props) })
  whileDeclared(ctx, seam, () => {
    const remove = ctx.slots.register({ name, ...cell, locale: PLUGIN_NAME }, Guarded)
    setSeamState(seam, { state: 'works' })
    return remove
  })
}

/**
 * Wraps the components of the seam's cells where they are registered, until the context ends. An entry of our own
 * that shadowed them would not get their props: DSH binds the translator and the child slots to the entry.
 *
 * Another plugin may shadow DSH's entry with one of its own, so every entry of a cell is wrapped.
 */
export function decorate<Props extends SessionProps>(
  ctx: Context,
  seam: SeamWith<'cells'>,
  wrap: (shipped: FunctionComponent<Props>) => FunctionComponent<Props>,
): void {
  const { slot, cells, moreCells = [] }: { slot: string; cells: Cells; moreCells?: Cells } = SEAMS[seam]
  const isIn =
    (names: Cells) =>
    ({ options }: SlotEntry): boolean =>
      names.includes(options.key ?? options.id ?? '')

  whileDeclared(ctx, seam, () => {
    let hasEnded = false
    const wrapSafely = safely(seam, wrap, () => hasEnded)
    const swaps = new Map<SlotEntry, { readonly shipped: unknown; readonly wrapped: unknown }>()
    const swap = (entry: SlotEntry): void => {
      const shipped = entry.component as FunctionComponent<Props>
      const wrapped = wrapSafely(shipped)
      entry.component = wrapped
      swaps.set(entry, { shipped, wrapped })
    }
    // Plugins come and go in any order.
    const update = (): void =>
      trySeam(seam, () => {
        const entries = ctx.slots.entries(slot).filter(isIn([...cells, ...moreCells]))
        const added = entries.filter((entry) => !swaps.has(entry))
        added.forEach(swap)
        if (!entries.some(isIn(cells))) setSeamState(seam, { state: 'missing' })
        else if (added.length > 0) setSeamState(seam, { state: 'works' })
      })
    const unsubscribe = ctx.slots.subscribe(slot, update)
    update()
    return () => {
      hasEnded = true
      unsubscribe()
      // If another plugin has wrapped ours since, putting DSH's back would undo that plugin too. Ours then stays, and adds nothing.
      for (const [entry, { shipped, wrapped }] of swaps)
        if (entry.component === wrapped) entry.component = shipped
    }
  })
}

/** The seam counts as missing until DSH declares its slot. */
function whileDeclared(ctx: Context, seam: SeamWith<'slot'>, fill: () => Dispose): void {
  setSeamState(seam, { state: 'missing' })
  trySeam(seam, () => ctx.slots.inject(SEAMS[seam].slot, () => trySeam(seam, fill) ?? (() => undefined)))
}

/** Makes `wrap` give a component that falls back on the shipped one if the props do not fit or our part throws. */
function safely<Props extends SessionProps>(
  seam: SeamWith<'cells'>,
  wrap: (shipped: FunctionComponent<Props>) => FunctionComponent<Props>,
  hasEnded: () => boolean,
): (shipped: FunctionComponent<Props>) => unknown {
  // A plugin's entry may draw DSH's inside it. Only the outer of the two gets our additions.
  const WrappedSession = createContext<string | undefined>(undefined)
  return (shipped) => {
    const ours = wrap(shipped)
    return memo(function Wrapped(props: Props): ReactNode {
      const plain = createElement(shipped, props)
      const outerSession = useContext(WrappedSession)
      if (hasEnded()) return plain
      const value = trySeam(seam, () => v.parse(SESSION_PROPS, props))?.sessionId
      if (value === undefined || value === outerSession) return plain
      const children = createElement(WrappedSession.Provider, { value }, createElement(ours, props))
      return createElement(Guard, { seam, fallback: plain, children })
    })
  }
}

/** The function behind a component, which `memo` may have wrapped. A class has none. */
export function bodyOf<Props>(component: unknown): FunctionComponent<Props> | undefined {
  const body = typeof component === 'function' ? component : members(component).type
  const isPlain = typeof body === 'function' && !members(body.prototype).isReactComponent
  return isPlain ? (body as FunctionComponent<Props>) : undefined
}
