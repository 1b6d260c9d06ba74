/** DSH has no public way to filter rows or to add to one, so the plugin swaps members of its registry entries. */
import type { Dispose } from './types.ts'

export interface Patch<Owner, Key extends keyof Owner> {
  /** The entries to patch, as they are now. Other plugins come and go in any order. */
  readonly owners: () => readonly Owner[]
  readonly subscribe: (listener: () => void) => Dispose
  readonly key: Key
  readonly wrap: (original: Owner[Key], owner: Owner) => Owner[Key]
  /** Told, after each change, which of the entries carry the patch. */
  readonly report: (patched: readonly Owner[]) => void
}

/** Keeps the entries patched until it is disposed, and then puts back what they had. */
export function keepPatched<Owner extends object, Key extends keyof Owner>(
  patch: Patch<Owner, Key>,
): Dispose {
  const { key } = patch
  const swaps = new Map<Owner, { readonly original: Owner[Key]; readonly wrapped: Owner[Key] }>()
  const update = (): void => {
    const owners = patch.owners()
    for (const owner of owners.filter((candidate) => !swaps.has(candidate))) {
      const original = owner[key]
      const wrapped = patch.wrap(original, owner)
      if (Reflect.set(owner, key, wrapped)) swaps.set(owner, { original, wrapped })
    }
    patch.report(owners.filter((owner) => swaps.has(owner)))
  }
  const unsubscribe = patch.subscribe(update)
  update()
  return () => {
    unsubscribe()
    // If another plugin has wrapped ours since, putting the original back would undo that plugin too.
    for (const [owner, { original, wrapped }] of swaps) if (owner[key] === wrapped) owner[key] = original
  }
}
