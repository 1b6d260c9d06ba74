import { useSyncExternalStore } from 'react'

export interface Observable<Value> {
  readonly getSnapshot: () => Value
  readonly subscribe: (listener: () => void) => () => void
}

export interface Store<Value> extends Observable<Value> {
  readonly set: (value: Value) => void
}

export function createStore<Value>(initial: Value): Store<Value> {
  const listeners = new Set<() => void>()
  let current = initial
  return {
    getSnapshot: () => current,
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
    set(value) {
      current = value
      for (const listener of listeners) listener()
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
