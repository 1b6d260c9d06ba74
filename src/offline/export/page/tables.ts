/** Tables that lose no text, and break no number. */
import type { MarkdownIt, StateCore } from 'markdown-it'

const PIPE = /(?<!\\)\|/g
const CODE_OR_FORMULA = /``.*?``|`[^`]*`|\$[^\s$][^$]*(?<!\s)\$(?!\d)/g
/** A row's outer pipes, and the marks of a quotation that it stands in. */
const ROW = /^([\s>]*\|?)(.*?)((?<!\\)\|[ \t]*)?$/s
/** Longer than any number, so a path or an address. */
const LONG_WORD = /\S{28}/

export function tables(parser: MarkdownIt): void {
  parser.core.ruler.after('block', 'whole-rows', keepRowsWhole)
  parser.renderer.rules.table_open = () => '<div class="wide"><table>\n'
  parser.renderer.rules.table_close = () => '</table></div>\n'
  parser.core.ruler.push('long-words', ({ tokens }) => {
    for (const [index, token] of tokens.entries())
      if (token.type === 'td_open' && LONG_WORD.test(tokens[index + 1]?.content ?? ''))
        token.attrSet('class', 'long')
  })
}

/** Markdown splits a row at every pipe, even in code, and then throws away the cells that the head has no column for. */
function keepRowsWhole(state: StateCore): void {
  if (!state.tokens.some(({ type }) => type === 'table_open')) return
  const lines = state.src.split('\n')
  let columns = 0
  for (const { type, map } of state.tokens) {
    if (type === 'table_open') columns = 0
    else if (type === 'th_open') columns++
    else if (type === 'tr_open' && map && columns > 0) lines[map[0]] = fitted(lines[map[0]] ?? '', columns)
  }
  const source = lines.join('\n')
  if (source === state.src) return
  state.tokens.length = 0
  state.md.block.parse(source, state.md, state.env, state.tokens)
}

/** Escapes the pipes in code. If there are still too many cells, the last column takes the rest. */
function fitted(row: string, columns: number): string {
  const [, start = '', inner = '', end = ''] = ROW.exec(row) ?? []
  if (inner.split(PIPE).length <= columns) return row
  const cells = inner.replace(CODE_OR_FORMULA, (span) => span.replace(PIPE, '\\|')).split(PIPE)
  return start + [...cells.slice(0, columns - 1), cells.slice(columns - 1).join('\\|')].join('|') + end
}
