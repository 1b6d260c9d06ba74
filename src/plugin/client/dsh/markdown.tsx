import type { ReactNode } from 'react'
import type { Translate } from '../locale/words.ts'
import { MarkdownText } from './components.tsx'

/** Text as DSH draws a reply. */
export function Markdown({ t, text }: { t: Translate; text: string }): ReactNode {
  const code = codeLabels(t)
  const footnotes = (t as Common)('markdown.footnotes')
  return <MarkdownText text={text} labels={{ code, footnotes }} codeLabels={code} />
}

/** DSH's translator finds DSH's common words from any plugin's dictionary. */
type Common = (word: string) => string

/** The labels of the buttons on a block of code. */
export function codeLabels(t: Translate) {
  const common = t as Common
  return {
    copyLabel: common('copy'),
    copiedLabel: common('copied'),
    toolbarLabels: {
      codeLabel: common('codeBlock.title'),
      wrapLabel: common('codeBlock.wrap'),
      unwrapLabel: common('codeBlock.unwrap'),
    },
  }
}
