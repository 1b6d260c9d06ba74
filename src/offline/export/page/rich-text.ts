/** What a model wrote in Markdown, as DSH's page shows it. */
import MarkdownIt, { type StateCore, type Token } from 'markdown-it'
import cjkFriendly from 'markdown-it-cjk-friendly'
import type { Highlighter } from './code.ts'
import { Markup, markup } from './markup.ts'
import { formula, maths } from './maths.ts'
import { tables } from './tables.ts'

const WEB_ADDRESS = /^(?:https?:\/\/|mailto:)\S+$/i
const TASK = /^\[([ xX])\] /

// A reference's definition would be hidden, and may be repeated without end.
const parser = new MarkdownIt({ html: false, breaks: true, linkify: true })
  .disable('reference')
  .use(cjkFriendly)
  .use(maths)
  .use(tables)
// Every link is read as one, and `settleLinks` decides what becomes of it.
parser.validateLink = () => true
parser.normalizeLinkText = (text) => text
parser.linkify.add('//', null).add('www.', {
  validate: (text, at, linkify) =>
    Math.max(0, linkify.testSchemaAt(`//${text.slice(at, at + 2000)}`, 'http:', 0) - 2),
  normalize: (match) => void (match.url = `http://${match.url}`),
})
parser.core.ruler.push('tasks', markTasks)
parser.core.ruler.push('links', ({ tokens }) => {
  for (const { children } of tokens) if (children) settleLinks(children)
})
parser.renderer.rules.fence = (tokens, index, _options, env) => {
  const { info, content } = tokens[index] as Token
  const language = /^[\w+#-]*/.exec(info.trim())?.[0] ?? ''
  if (language === 'math') return formula(content, true)
  const highlighter = env?.highlighter as Highlighter
  return markup`<pre><code>${highlighter.of(content, language)}</code></pre>\n`.text
}

/** Any HTML in it stays text. */
export function richText(text: string, highlighter: Highlighter): Markup {
  return new Markup(parser.render(text, { highlighter }))
}

/**
 * Only a web address becomes a link. The reader of the page does not have the session's files, so a link to one is
 * its label, with the path as a tooltip. An image would be loaded from elsewhere, and so is treated as a link.
 */
function settleLinks(tokens: readonly Token[]): void {
  let open: Token | undefined
  for (const token of tokens) {
    const { type, content } = token
    const target = String(token.attrGet('href') ?? token.attrGet('src') ?? '')
    if (type === 'link_open') {
      open = token
      if (!WEB_ADDRESS.test(target))
        Object.assign(token, {
          tag: 'span',
          attrs: Object.entries({ class: 'file', title: readable(target) }),
        })
    } else if (type === 'link_close') {
      token.tag = open?.tag ?? token.tag
      open = undefined
    } else if (type === 'image') {
      const label = content || readable(target)
      becomes(
        token,
        WEB_ADDRESS.test(target) && !open
          ? markup`<a href="${target}">${label}</a>`
          : markup`<span class="file" title="${readable(target)}">${label}</span>`,
      )
    } else if (type === 'code_inline' && !open && /^https?:/.test(content) && WEB_ADDRESS.test(content))
      becomes(token, markup`<code><a href="${content}">${content}</a></code>`)
  }
}

function readable(target: string): string {
  return parser.utils.lib.mdurl.decode(target)
}

function becomes(token: Token, { text }: Markup): Token {
  return Object.assign(token, { type: 'html_inline', content: text, children: null })
}

function markTasks({ tokens, Token }: StateCore): void {
  for (const [index, { content, children }] of tokens.entries()) {
    const [item, first] = [tokens[index - 2], children?.[0]]
    const state = item?.type === 'list_item_open' && TASK.exec(content)?.[1]
    if (!state || !first || !TASK.test(first.content)) continue
    item.attrSet('class', 'task')
    first.content = first.content.replace(TASK, '')
    const box = markup`<input type="checkbox" disabled${state !== ' ' && ' checked'}>`
    children?.unshift(becomes(new Token('', '', 0), box))
  }
}
