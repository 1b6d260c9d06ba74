import MarkdownIt from 'markdown-it'
import { Markup } from './markup.ts'

// An image would be loaded from elsewhere. A reference's definition would be hidden, and may be repeated without end.
const parser = new MarkdownIt({ html: false, breaks: true }).disable(['image', 'reference'])
parser.validateLink = (url) => /^(?:https?|mailto):/i.test(url)
// The page's policy allows no `style` attribute, and the parser aligns a table's cells with one.
parser.core.ruler.push('align', ({ tokens }) => {
  for (const token of tokens) {
    const style = token.attrGet('style')
    if (style) token.attrs = [['align', String(style).replace('text-align:', '')]]
  }
})

/** What a model wrote in Markdown. Any HTML in it stays text. */
export function richText(text: string): Markup {
  return new Markup(parser.render(text))
}
