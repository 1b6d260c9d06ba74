const SHORT_ID_LENGTH = 8

/** The start of each id, without the `session-` that most share, and long enough to name it in any command. */
export function shortIds(ids: readonly string[]): Map<string, string> {
  const sorted = ids
    .map((id) => ({ id, bare: id.replace(/^session-(?=.{8})/, '') }))
    .sort((a, b) => (a.bare < b.bare ? -1 : 1))
  const names = sorted.map(({ id, bare }, index): [string, string] => {
    const neighbours = [sorted[index - 1], sorted[index + 1]]
    let length = /^[\da-f]{8}-/.test(bare) ? SHORT_ID_LENGTH : Infinity
    while (length < bare.length && neighbours.some((other) => other?.bare.startsWith(bare.slice(0, length))))
      length++
    return [id, length < bare.length ? bare.slice(0, length) : id]
  })
  return new Map(names)
}
