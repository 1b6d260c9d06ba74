import { memo, type FunctionComponent } from 'react'
import { members } from '../../../log/json.ts'
import type { Context, SlotEntry } from './types.ts'
import { keepPatched } from './patch.ts'

export interface Decoration<Props> {
  readonly slot: string
  /** The keys or ids of DSH's own entries in the slot. */
  readonly cells: readonly string[]
  readonly wrap: (shipped: FunctionComponent<Props>) => FunctionComponent<Props>
  readonly report?: (isComplete: boolean) => void
}

/**
 * Wraps DSH's own components where they are registered. A shadowing entry would not get their props:
 * DSH binds the translator and the child slots to the entry, and both differ between its versions.
 */
export function decorate<Props extends object>(ctx: Context, decoration: Decoration<Props>): void {
  const { slot, cells, wrap, report } = decoration
  const isShipped = ({ options, component }: SlotEntry): boolean =>
    cells.includes(options.key ?? options.id ?? '') && !options.priority && bodyOf(component) !== undefined
  ctx.slots.inject(slot, () =>
    keepPatched({
      owners: () => ctx.slots.entries(slot).filter(isShipped),
      subscribe: (listener) => ctx.slots.subscribe(slot, listener),
      key: 'component',
      wrap: (component) => memo(wrap(component as FunctionComponent<Props>)),
      report: (patched) => report?.(patched.length === cells.length),
    }),
  )
}

/** The function behind a component, which `memo` may have wrapped. A class has none. */
export function bodyOf<Props>(component: unknown): FunctionComponent<Props> | undefined {
  const body = typeof component === 'function' ? component : members(component).type
  const isPlain = typeof body === 'function' && !members(body.prototype).isReactComponent
  return isPlain ? (body as FunctionComponent<Props>) : undefined
}
