/** Text measured in terminal columns: a CJK character or an emoji takes two. */

const ASCII = /^[ -~]*$/

/** How wide a text is, and the pieces that it may be cut into. */
export interface Ruler {
  width(text: string): number
  characters(text: string): Iterable<string>
}

/** Unicode's tables take longer to load than most commands take to run, so plain ASCII goes without. */
export async function rulerFor(texts: readonly string[]): Promise<Ruler> {
  if (texts.every((text) => ASCII.test(text)))
    return { width: (text) => text.length, characters: (text) => text }
  const { default: width } = await import('string-width')
  const segmenter = new Intl.Segmenter()
  return {
    width,
    *characters(text) {
      for (const { segment } of segmenter.segment(text)) yield segment
    },
  }
}

/** Cuts a text to `room` columns with an ellipsis. Of a path, the end says more than the start. */
export function shorten(ruler: Ruler, text: string, room: number, keep: 'start' | 'end' = 'start'): string {
  if (ruler.width(text) <= room) return text
  const kept: string[] = []
  let used = 1
  for (const character of keep === 'start' ? ruler.characters(text) : [...ruler.characters(text)].reverse()) {
    if ((used += ruler.width(character)) > room) break
    kept.push(character)
  }
  return keep === 'start' ? `${kept.join('')}…` : `…${kept.reverse().join('')}`
}

/** Breaks a line so that no piece is wider than `room`, after a space where there is one. */
export function wrap(ruler: Ruler, line: string, room: number): string[] {
  const lines: string[] = []
  let current = ''
  let used = 0
  for (const word of line.split(/(?<= )/)) {
    const fitsWhole = ASCII.test(word) && word.length <= room
    for (const piece of fitsWhole ? [word] : ruler.characters(word)) {
      if (used > 0 && used + ruler.width(piece.trimEnd() || piece) > room) {
        lines.push(current.trimEnd())
        current = ''
        used = 0
      }
      current += piece
      used += ruler.width(piece)
    }
  }
  return [...lines, current.trimEnd()]
}
