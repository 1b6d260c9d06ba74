import { type Draft, produce } from 'immer'
import { useSyncExternalStore } from 'react'

export interface Observable<Value> {
  readonly getSnapshot: () => Value
  readonly subscribe: (listener: () => void) => () => void
}

export interface Store<Value> extends Observable<Value> {
  readonly set: (value: Value) => void
  /** Changes a draft of the value. Listeners hear of it only if something really changed. */
  readonly update: (change: (draft: Draft<Value>) => void) => void
}

export function createStore<Value>(initial: Value): Store<Value> {
  const listeners = new Set<() => void>()
  let current = initial
  const set = (value: Value): void => {
    current = value
    for (const listener of listeners) listener()
  }
  return {
    getSnapshot: () => current,
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
    set,
    update(change) {
      const next = produce(current, (draft) => {
        change(draft)
      })
      if (next !== current) set(next)
    },
  }
}

export function useObserved<Value>({ subscribe, getSnapshot }: Observable<Value>): Value {
  return useSyncExternalStore(subscribe, getSnapshot, getSnapshot)
}

/** Settles as soon as the observed value passes `test`. */
export function when<Value>(source: Observable<Value>, test: (value: Value) => boolean): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (!test(source.getSnapshot())) return
      unsubscribe()
      resolve()
    }
    const unsubscribe = source.subscribe(check)
    check()
  })
}
