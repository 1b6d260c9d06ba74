import { memo, type FunctionComponent } from 'react'
import { members } from '../../../log/json.ts'
import type { Context, SlotEntry } from './types.ts'

export interface Decoration<Props> {
  readonly slot: string
  /** The keys or ids of DSH's own entries in the slot. */
  readonly cells: readonly string[]
  readonly wrap: (shipped: FunctionComponent<Props>) => FunctionComponent<Props>
  /** Told, after each change to the slot, whether the first of the cells is wrapped. */
  readonly report?: (isWrapped: boolean) => void
}

/**
 * Wraps DSH's own components where they are registered, until the context ends. A shadowing entry would not get their
 * props: DSH binds the translator and the child slots to the entry, and both differ between its versions.
 */
export function decorate<Props extends object>(ctx: Context, decoration: Decoration<Props>): void {
  const { slot, cells, wrap, report } = decoration
  const cellOf = ({ options }: SlotEntry): string => options.key ?? options.id ?? ''
  const isShipped = (entry: SlotEntry): boolean =>
    cells.includes(cellOf(entry)) && !entry.options.priority && bodyOf(entry.component) !== undefined

  ctx.slots.inject(slot, () => {
    const swaps = new Map<SlotEntry, { readonly shipped: unknown; readonly wrapped: unknown }>()
    // Plugins come and go in any order.
    const update = (): void => {
      const entries = ctx.slots.entries(slot).filter(isShipped)
      for (const entry of entries.filter((candidate) => !swaps.has(candidate))) {
        const shipped = entry.component as FunctionComponent<Props>
        const wrapped = memo(wrap(shipped))
        if (Reflect.set(entry, 'component', wrapped)) swaps.set(entry, { shipped, wrapped })
      }
      report?.(entries.some((entry) => cellOf(entry) === cells[0] && swaps.has(entry)))
    }
    const unsubscribe = ctx.slots.subscribe(slot, update)
    update()
    return () => {
      unsubscribe()
      // If another plugin has wrapped ours since, putting DSH's back would undo that plugin too.
      for (const [entry, { shipped, wrapped }] of swaps)
        if (entry.component === wrapped) entry.component = shipped
    }
  })
}

/** The function behind a component, which `memo` may have wrapped. A class has none. */
export function bodyOf<Props>(component: unknown): FunctionComponent<Props> | undefined {
  const body = typeof component === 'function' ? component : members(component).type
  const isPlain = typeof body === 'function' && !members(body.prototype).isReactComponent
  return isPlain ? (body as FunctionComponent<Props>) : undefined
}
