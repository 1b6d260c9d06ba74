/** The timeline: a bar for each message, and a line for each change and each turn that did not complete. */
import { countBelow } from '../../../recall/tree/spans.ts'
import type { Passage } from '../../../conversation/reading-order.ts'
import { toneOf } from './entry.ts'
import { type Markup, markup } from './markup.ts'

const HEIGHT = 40

/** In the order of drawing. A mark without a height is a line, which keeps its width however long the log is. */
const MARKS: readonly { readonly tones: string[]; readonly name: string; readonly height?: number }[] = [
  { tones: ['user'], name: 'User', height: 30 },
  { tones: ['assistant'], name: 'Assistant', height: 20 },
  { tones: ['tool', 'context', 'system'], name: 'Tool or context', height: 10 },
  { tones: ['compaction'], name: 'Compaction' },
  { tones: ['recall'], name: 'Recall' },
  { tones: ['undo'], name: 'Undo' },
  { tones: ['drop', 'put-back'], name: 'Drop or put back' },
  { tones: ['cut', 'edit'], name: "Another plugin's change" },
  { tones: ['stopped'], name: 'Stopped turn' },
  { tones: ['failed'], name: 'Failed turn' },
]

/** Each moment is one unit wide. The end of a turn is no moment, and stands between two. */
export function timelineMarkup(passages: readonly Passage[], moments: readonly number[]): Markup {
  const points = moments.map((seq) => ({ seq }))
  const marks = MARKS.map((mark) => ({
    ...mark,
    xs: passages
      .filter((each) => mark.tones.includes(toneOf(each)))
      .map(({ seq, kind }) => countBelow(points, seq + 1) - (kind === 'end' ? 0 : 0.5)),
  })).filter(({ xs }) => xs.length > 0)
  const classOf = ({ tones, height }: (typeof MARKS)[number]): string =>
    `${height ? 'bar' : 'line'} ${tones[0]}`
  const paths = marks.map((mark) => {
    const { xs, height } = mark
    const shapes = xs.map((x) =>
      height ? `M${x} ${HEIGHT}h-.35v-${height}h.7v${height}z` : `M${x} 0v${HEIGHT}`,
    )
    return markup`<path class="${classOf(mark)}" d="${shapes.join('')}"/>`
  })
  return markup`<section class="timeline" aria-label="Timeline">
<div class="steps"><button data-step="-1" aria-label="One step back">‹</button><button data-step="1" aria-label="One step on">›</button><output></output></div>
<div class="track">
<svg viewBox="0 0 ${moments.length} ${HEIGHT}" preserveAspectRatio="none" aria-hidden="true"><path class="held"/>${paths}</svg>
<input type="range" aria-label="Moment" max="${moments.length - 1}" autocomplete="off">
</div>
<ul class="legend"><li class="held">The model has these</li>${marks.map((mark) => markup`<li class="${classOf(mark)}">${mark.name}</li>`)}</ul>
</section>`
}
