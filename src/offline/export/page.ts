/** One self-contained page. Every entry is written once, with the seqs between which the model had it. */
import { createHash } from 'node:crypto'
import { count, timeOf } from '../words.ts'
import type { Conversation } from './conversation.ts'
import { Markup, markup } from './markup.ts'
import { entryMarkup } from './page-entry.ts'
import { runTimeline } from './page-script.ts'
import { STYLE } from './page-style.ts'
import { timelineMarkup } from './page-timeline.ts'

const SCRIPT = `(${runTimeline.toString()})()`

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`

/** Whatever a log holds, the page runs our one script and loads nothing. */
const POLICY = `default-src 'none'; base-uri 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}`

export function* toPage(conversation: Conversation): Generator<string> {
  const { header, entries } = conversation
  const title = conversation.title ?? header.id
  const facts = [
    header.cwd,
    `${timeOf(header.createdAt, 'utc')} UTC`,
    `format v${header.version}`,
    recallsIn(conversation),
  ]
  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
<h1 dir="auto">${title}</h1>
<p>${facts.filter(Boolean).join(' · ')}</p>
</header>
${timelineMarkup(conversation)}
<main>
`.text
  // A replacement comes just before what it removed, and takes that place when those are hidden.
  const bySeq = new Map(entries.map((entry) => [entry.seq, entry]))
  for (const entry of entries.toSorted((a, b) => a.origin - b.origin || b.seq - a.seq))
    yield `${entryMarkup(entry, bySeq).text}\n`
  yield markup`${entries.length === 0 && markup`<p class="note">This session has no messages.</p>`}</main>
<footer>${header.id}</footer>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>
`.text
}

function recallsIn({ entries, includesRecalled }: Conversation): string | undefined {
  const hidden = entries.filter(({ visible, replaces }) => !visible && !replaces).length
  if (hidden === 0) return undefined
  return `${count(hidden, 'removed message')} ${includesRecalled ? 'included' : 'left out'}`
}
