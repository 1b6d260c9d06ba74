/** One page that loads nothing, with two views: the conversation, and what the model had at any moment. */
import { createHash } from 'node:crypto'
import type { Conversation } from '../../../conversation/conversation.ts'
import type { HomeOptions, LocatedLog } from '../../home/locate.ts'
import { count, timeOf } from '../../words.ts'
import { type Exported, INCOMPLETE, describeMasked } from '../exported.ts'
import { Articles } from './entry.ts'
import { Images } from './images.ts'
import { Markup, markup } from './markup.ts'
import { type Outline, outlineOf } from '../../../conversation/outline.ts'
import { runPage } from './script.ts'
import { startSearch } from './search.ts'
import { STYLE } from './style.ts'
import { timelineMarkup } from './timeline.ts'
import { type PageData, makeViews } from './views.ts'

const SCRIPT = `(${runPage.toString()})(${makeViews.toString()}, ${startSearch.toString()})`

/** With more articles than this, the browser lays out only those near the screen, and guesses the height of the rest. */
const MOST_LAID_OUT = 300

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`

/** Whatever a log holds, the page runs our one script and loads nothing. Formulas and colours need `style` attributes. */
const POLICY = `default-src 'none'; base-uri 'none'; img-src data:; style-src ${hashOf(STYLE)}; style-src-attr 'unsafe-inline'; script-src ${hashOf(SCRIPT)}`

export async function toPage(
  conversation: Exported,
  log: LocatedLog,
  options: HomeOptions,
): Promise<Iterable<string>> {
  return pageOf(conversation, await Images.of(conversation.entries, log, options))
}

function* pageOf(conversation: Exported, images: Images): Generator<string> {
  const { header, entries } = conversation
  const title = conversation.title ?? header.id
  const outline = outlineOf(conversation)
  const data = dataOf(conversation, outline)
  const passages = [...new Set([...outline.passages.keys(), ...entries])]
  const facts = [
    header.cwd,
    `${timeOf(header.createdAt, 'utc')} (all times are UTC)`,
    recallsIn(conversation),
    conversation.masked.length > 0 && describeMasked(conversation),
  ]
  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<nav hidden>
<div class="tabs"><a data-view="conversation" href="#">Conversation</a><a data-view="model" href="#at=${data.moments.at(-1) ?? 0}">What the model saw</a></div>
<search><input type="search" aria-label="Search" placeholder="Search" autocomplete="off"><output></output><button data-step="-1" aria-label="Previous match">↑</button><button data-step="1" aria-label="Next match">↓</button></search>
${timelineMarkup(passages, data.moments)}
</nav>
<main>
<h1 dir="auto">${title}</h1>
<p class="facts">${facts.filter(Boolean).join(' · ')}</p>
${conversation.isIncomplete && markup`<p class="error" role="alert"><b>${INCOMPLETE}</b></p>`}
${entries.length === 0 && markup`<p class="note">This session has no messages.</p>`}
<div id="articles"${passages.length > MOST_LAID_OUT && markup` class="many"`}>
`.text
  const articles = new Articles(conversation, outline, images)
  for (const passage of passages) yield articles.of(passage).text
  yield markup`</div>
</main>
<footer>${header.id} · log format v${header.version}</footer>
<script id="data" type="application/json">${new Markup(JSON.stringify(data))}</script>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>
`.text
}

function dataOf({ stays, offloads }: Conversation, { passages, branches }: Outline): PageData {
  const offloadSeqs = [...offloads.values()].flatMap((images) => [...images.values()])
  return {
    moments: [...new Set([...stays.map(({ from }) => from), ...offloadSeqs])].sort((a, b) => a - b),
    stays: stays
      .toSorted((a, b) => a.origin - b.origin)
      .map(({ entry, from, until = null, isSent, omits }) =>
        omits ? [entry, from, until, isSent, omits] : [entry, from, until, isSent],
      ),
    passages: Array.from(passages, ([{ seq }, prompt]) => [seq, prompt]),
    branches: Array.from(branches.values(), ({ seq, parent, isDefault }) => [seq, parent, isDefault]),
  }
}

function recallsIn({ entries, includesRecalled }: Conversation): string | false {
  const hidden = entries.filter(
    ({ visible, kind, isBoilerplate }) => !visible && kind === 'message' && !isBoilerplate,
  )
  return (
    hidden.length > 0 &&
    `${count(hidden.length, 'removed message')} ${includesRecalled ? 'included' : 'left out'}`
  )
}
