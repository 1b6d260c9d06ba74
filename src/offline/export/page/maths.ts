/** Formulas, between the marks that DSH's page knows: `$…$`, `$$…$$`, `\(…\)` and `\[…\]`. */
import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it'
import temml from 'temml'
import { markup } from './markup.ts'

const LONGEST = 4000
const LONGEST_INLINE = 1000
/** Unlike DSH, this takes no price for a formula, as in "$5 or $10". */
const INLINE = new RegExp(
  [
    String.raw`\$\$([^$]{1,${LONGEST}})\$\$`,
    String.raw`\\\(([^]{1,${LONGEST_INLINE}}?)\\\)`,
    String.raw`\$ ([^$\x60\n]{1,${LONGEST_INLINE}}) \$(?!\d)`,
    String.raw`\$(?!\s)([^$\x60]{1,${LONGEST_INLINE}})(?<![\s\\])\$(?!\d)`,
  ].join('|'),
  'y',
)
const BLOCK_ENDS = new Map([
  ['$$', '$$'],
  ['\\[', '\\]'],
])
const MOST_LINES = 100
/** A macro that calls itself can fill all memory. */
const DEFINES_MACRO = /\\(?:[gex]?def|(?:future)?let|(?:re)?newcommand|providecommand)(?![A-Za-z])/

export function maths(parser: MarkdownIt): void {
  parser.inline.ruler.before('escape', 'maths', readInline)
  parser.block.ruler.before('fence', 'maths', readBlock, { alt: ['paragraph', 'blockquote', 'list'] })
  parser.renderer.rules.maths = (tokens, index) => {
    const { content = '', block = false } = tokens[index] ?? {}
    return formula(content, block)
  }
}

/** MathML, which browsers draw with no script and no font of ours. What cannot be drawn is shown as it was written. */
export function formula(tex: string, isBlock: boolean): string {
  const drawn = tex.length <= LONGEST && !DEFINES_MACRO.test(tex) && mathMlOf(tex, isBlock)
  const html = drawn || markup`<code>${tex.trim()}</code>`.text
  return isBlock ? `<div class="wide">${html}</div>\n` : html
}

function mathMlOf(tex: string, displayMode: boolean): string | undefined {
  try {
    // A formula's label could take the id of a part of the page.
    return temml
      .renderToString(tex, { displayMode, throwOnError: true, maxSize: [20, 200] })
      .replace(/ (?:id|href)=(?:"[^"]*"|'[^']*')/g, '')
  } catch {
    return undefined
  }
}

function readInline(state: StateInline, isSilent: boolean): boolean {
  INLINE.lastIndex = state.pos
  const match = INLINE.exec(state.src)
  if (!match || INLINE.lastIndex > state.posMax) return false
  if (!isSilent) state.push('maths', 'math', 0).content = match.slice(1).join('')
  state.pos += match[0].length
  return true
}

/** A block needs its closing mark at the end of a line, so an opening mark by itself cannot swallow the reply. */
function readBlock(state: StateBlock, first: number, end: number, isSilent: boolean): boolean {
  const lineAt = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]).trimEnd()
  const close = BLOCK_ENDS.get(lineAt(first).slice(0, 2))
  if (!close) return false
  const lines: string[] = []
  for (let line = first; line < Math.min(end, first + MOST_LINES); line++) {
    const text = lineAt(line).slice(line === first ? 2 : 0)
    const at = text.indexOf(close)
    lines.push(at < 0 ? text : text.slice(0, at))
    if (at < 0) continue
    if (at + close.length < text.length) return false
    if (isSilent) return true
    Object.assign(state.push('maths', 'math', 0), { content: lines.join('\n'), block: true })
    state.line = line + 1
    return true
  }
  return false
}
