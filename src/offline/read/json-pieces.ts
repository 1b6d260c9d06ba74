/** An object as one line of JSON, with its lists given an item at a time: the whole may be too long for a string. */
export function* jsonPieces(object: object): Generator<string> {
  let separator = '{'
  for (const [key, value] of Object.entries(object)) {
    if (value === undefined) continue
    yield `${separator}${JSON.stringify(key)}:`
    yield* Array.isArray(value) ? listPieces(value) : [JSON.stringify(value)]
    separator = ','
  }
  yield '}\n'
}

export function* listPieces(list: readonly unknown[]): Generator<string> {
  yield '['
  for (const [index, item] of list.entries()) yield `${index === 0 ? '' : ','}${JSON.stringify(item)}`
  yield ']'
}
