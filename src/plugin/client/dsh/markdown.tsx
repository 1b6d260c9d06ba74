import type { ReactNode } from 'react'
import type { Translate } from '../locale/words.ts'
import { MarkdownText } from './components.tsx'

/** Text as DSH draws a reply. Its translator finds DSH's common words from any plugin's dictionary. */
export function Markdown({ t, text }: { t: Translate; text: string }): ReactNode {
  const common = t as (word: string) => string
  const code = {
    copyLabel: common('copy'),
    copiedLabel: common('copied'),
    toolbarLabels: {
      codeLabel: common('codeBlock.title'),
      wrapLabel: common('codeBlock.wrap'),
      unwrapLabel: common('codeBlock.unwrap'),
    },
  }
  return (
    <MarkdownText text={text} labels={{ code, footnotes: common('markdown.footnotes') }} codeLabels={code} />
  )
}
