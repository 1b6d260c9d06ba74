/** The timeline: a tick for each message, and over the ticks that a change removed, a band that ends at the change. */
import { count } from '../words.ts'
import type { Conversation, Entry } from './conversation.ts'
import { type Markup, markup } from './markup.ts'
import { toneOf } from './page-entry.ts'
import { changeMadeBy, titleOf } from './reading-order.ts'

const LANE_HEIGHT = 20
const MOST_LANES = 4
const TRACK_HEIGHT = 40
const TICK_HEIGHTS = { user: 32, assistant: 22, tool: 13, context: 8, system: 8 }

interface Band {
  readonly entry: Entry
  /** Indexes of moments; both ends are included. */
  readonly first: number
  readonly last: number
  readonly lane: number
}

export function timelineMarkup({ entries, moments }: Conversation): Markup | false {
  if (moments.length === 0) return false
  const indexes = new Map(moments.map((seq, index) => [seq, index]))
  const indexOf = (seq: number): number => indexes.get(seq) ?? 0
  const share = (momentCount: number): string =>
    `${Number(((100 * momentCount) / moments.length).toFixed(4))}%`
  const bands = bandsOf(entries, indexOf)
  const top = LANE_HEIGHT * bands.reduce((most, { lane }) => Math.max(most, lane + 1), 0)

  const ticks = entries.map((entry) => {
    const height = TICK_HEIGHTS[changeMadeBy(entry) ? 'user' : entry.role]
    const until = entry.until !== undefined && markup` data-until="${entry.until}"`
    const box = markup`x="${share(indexOf(entry.seq) + 0.2)}" width="${share(0.6)}" y="${top + TRACK_HEIGHT - height}" height="${height}"`
    return markup`<rect class="tick ${toneOf(entry)}" data-seq="${entry.seq}"${until} ${box}/>`
  })
  const overlays = bands.map(({ entry, first, last, lane }) => {
    const y = top - LANE_HEIGHT * (lane + 1)
    const across = markup`x="${share(first)}" width="${share(last - first + 1)}"`
    const name = `${titleOf(entry)} at seq ${entry.seq}: replaced ${count(entry.replaces?.count ?? 0, 'message')}`
    return markup`<g class="band ${toneOf(entry)}" data-seq="${entry.seq}"><title>${name}</title>
<rect class="wash" ${across} y="${y}" height="${top + TRACK_HEIGHT - y}" rx="4"/>
<svg ${across} y="${y}" height="${LANE_HEIGHT - 3}"><rect width="100%" height="100%" rx="4"/><text x="6" y="12.5">${titleOf(entry)}</text></svg></g>`
  })

  return markup`<nav aria-label="Timeline" hidden>
<div class="track">
<svg width="100%" height="${top + TRACK_HEIGHT}" aria-hidden="true">${overlays}${ticks}<svg class="cursor"><line y2="100%"/><circle cy="100%" r="6"/></svg></svg>
<input type="range" aria-label="Point in the log" max="${moments.length - 1}" value="${moments.length - 1}" data-moments="${moments.join(' ')}">
</div>
<div class="controls">
<button data-step="-1" aria-label="One step back">‹</button><button data-step="1" aria-label="One step on">›</button>
<output></output>
<label><input type="checkbox"> Show what was removed</label>
</div>
</nav>`
}

/** Each band takes the lowest lane that is free over its whole length, so one that holds another lies above it. */
function bandsOf(entries: readonly Entry[], indexOf: (seq: number) => number): Band[] {
  const laneEnds: number[] = []
  return entries
    .filter(changeMadeBy)
    .map((entry) => {
      const [first, last] = [indexOf(entry.origin), indexOf(entry.seq)]
      const free = laneEnds.findIndex((end) => end < first)
      const lane = free === -1 ? Math.min(laneEnds.length, MOST_LANES - 1) : free
      laneEnds[lane] = last
      return { entry, first, last, lane }
    })
    .reverse()
}
