/** Gives one of DSH's objects another member, and returns the way to put its own back. */
export function shadow<Holder extends object, Key extends keyof Holder>(
  holder: Holder,
  key: Key,
  value: Holder[Key],
): () => void {
  const own = Object.getOwnPropertyDescriptor(holder, key)
  Object.defineProperty(holder, key, { value, configurable: true })
  return () => {
    if (own) Object.defineProperty(holder, key, own)
    else Reflect.deleteProperty(holder, key)
  }
}
