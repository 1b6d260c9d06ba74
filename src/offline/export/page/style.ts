/** The exported page's style sheet. An element's `--tone` is the colour of its role, or of its kind of change. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f6f3, #14161a);
  --card: light-dark(#ffffff, #1d2026);
  --ink: light-dark(#1d2026, #e6e8ec);
  --faint: light-dark(#626874, #979fad);
  --rule: light-dark(#dcdddb, #30343d);
  --accent: light-dark(#2b5fd9, #82a8ff);
  --alarm: light-dark(#c03329, #ff8d80);
  --held: light-dark(#cfe0ff, #2c3f66);
  --green: light-dark(#1a7338, #7ddb9b);
  --shade: color-mix(in srgb, var(--rule) 40%, transparent);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
  overflow-y: scroll;
}
.user { --tone: var(--accent); }
.assistant { --tone: light-dark(#4b5566, #b4bdcc); }
.tool, .context, .system { --tone: var(--faint); }
.recall { --tone: light-dark(#b3308a, #f79ad8); }
.undo { --tone: light-dark(#1c7d4d, #63d19a); }
.compaction { --tone: light-dark(#946000, #ecb84f); }
.cut, .edit, .drop, .put-back { --tone: light-dark(#7443d0, #bda2ff); }
.stopped { --tone: light-dark(#0f7482, #5fcbd9); }
.failed { --tone: var(--alarm); }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; max-width: 56rem; padding: 0 1rem; background: var(--page); color: var(--ink);
  font: 15px/1.55 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 1.2rem 0 0; font-size: 1.5rem; line-height: 1.25; letter-spacing: -0.01em; }
.facts, footer { margin: 0.3rem 0 1rem; color: var(--faint); font-size: 0.85rem; }
footer { padding-top: 1.5rem; }
a { color: var(--accent); }
::highlight(found) { background: #ffd84d; color: #1d2026; }
::highlight(current) { background: #ff9632; color: #1d2026; }

nav { position: sticky; top: 0; z-index: 2; display: flex; flex-wrap: wrap; gap: 0.5rem 1.5rem; padding: 0.6rem 0;
  border-bottom: 1px solid var(--rule); background: var(--page); font-size: 0.85rem; }
nav button, nav [type=search] { height: 2rem; border: 1px solid var(--rule); border-radius: 6px; background: var(--card);
  color: inherit; font: inherit; }
nav button { flex: none; width: 2rem; padding: 0; font-size: 1rem; cursor: pointer; }
nav output { font-variant-numeric: tabular-nums; line-height: 1rem; }
.tabs { display: flex; gap: 0.2rem; }
.tabs a { padding: 0 0.7rem; border-radius: 6px; color: var(--faint); font-weight: 600; line-height: 2rem; text-decoration: none; }
.tabs [aria-current] { background: var(--held); color: var(--ink); }
search, .steps { display: flex; align-items: center; gap: 0.3rem; }
search { flex: 1 1 15rem; }
search input { flex: 1; min-width: 0; padding: 0 0.6rem; }
search output { color: var(--faint); white-space: nowrap; }
.timeline { display: none; width: 100%; }
.model .timeline { display: block; }
.steps output { margin-left: 0.4rem; font-weight: 600; }
.track { position: relative; height: 2.5rem; margin: 0.6rem 5px 0.5rem; }
.track svg { width: 100%; height: 100%; overflow: visible; }
.track input { position: absolute; top: 0; left: calc(50% / var(--moments) - 5px); width: calc(100% - 100% / var(--moments) + 10px);
  height: 100%; margin: 0; appearance: none; background: none; outline: none; cursor: ew-resize; }
.track:has(:focus-visible) { outline: 2px solid var(--accent); outline-offset: 3px; }
${['-webkit-slider-thumb', '-moz-range-thumb']
  .map(
    (thumb) => `.track ::${thumb} { box-sizing: border-box; width: 10px; height: 2.5rem; appearance: none;
  border: 2px solid var(--ink); border-radius: 5px; background: none; }`,
  )
  .join('\n')}
.bar.tool { --tone: light-dark(#a3a8b1, #666e7c); }
.held { --tone: var(--held); }
path.bar, path.held { fill: var(--tone); }
path.line { stroke: var(--tone); stroke-width: 3px; vector-effect: non-scaling-stroke; }
.legend { display: flex; flex-wrap: wrap; gap: 0 0.8rem; margin: 0; padding: 0; list-style: none; color: var(--faint); font-size: 0.75rem; }
.legend li::before { content: ''; display: inline-block; width: 0.7em; height: 0.9em; margin-right: 0.35em; background: var(--tone); vertical-align: -0.1em; }
.legend .line::before { width: 3px; }

article { margin: 0 0 0.4rem; padding: 0.5rem 0.85rem 0.6rem; border: 1px solid var(--rule); border-radius: 10px;
  background: var(--card); scroll-margin-top: 7rem; }
.model article { scroll-margin-top: 45vh; }
article:not(.assistant, .tool, .context, .system) { border-color: color-mix(in srgb, var(--tone) 35%, var(--card));
  background: color-mix(in srgb, var(--tone) 7%, var(--card)); }
article.user { margin-top: 1.1rem; }
article:is(.tool, .context, .system) { padding-block: 0.25rem; border-color: transparent; background: none; }
.conversation article:has(.removed) { border-style: dashed; }
article.marked { outline: 2px solid var(--accent); }
article header { position: relative; display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.6rem; color: var(--faint); font-size: 0.78rem; }
header h2 { margin: 0; color: var(--tone); font-size: 0.85rem; }
header a { color: inherit; text-decoration: none; white-space: nowrap; }
header a[href]:hover { color: var(--accent); text-decoration: underline; }
.links { margin-left: auto; white-space: nowrap; }
.source code { font-size: 0.75rem; }
.source { flex: 1 1 3rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.moment { margin-right: 0.6rem; text-decoration: underline dotted; }
.place { font-variant-numeric: tabular-nums; }
.removed, .error { color: var(--alarm); }
.model .removed::after { content: ' later'; }
body:not(.conversation) :is(.moment, .attempts), body:not(.model) .for-model, .model .for-people { display: none; }
.attempts { display: flex; align-items: baseline; color: var(--ink); font-variant-numeric: tabular-nums; }
.attempts > a { padding: 0 0.55rem; font-size: 1.1rem; line-height: 1.3; }
.attempts [aria-disabled] { opacity: 0.3; }
.attempts summary { list-style: none; cursor: pointer; }
.attempts ol { position: absolute; inset: 100% 0 auto; z-index: 1; max-height: 50vh; margin: 0; padding: 0.4rem 0.8rem 0.4rem 2.2rem;
  overflow: auto; border: 1px solid var(--rule); border-radius: 8px; background: var(--card); box-shadow: 0 4px 16px #0003; }
.attempts li a { display: block; padding: 0.25rem 0; overflow: hidden; text-overflow: ellipsis; }

.body > *, :is(.for-model, [data-part]) p, .body details > :not(summary) { margin: 0.2rem 0 0; }
.body summary { overflow: hidden; color: var(--faint); font-size: 0.85rem; text-overflow: ellipsis; white-space: nowrap; cursor: pointer; }
details:not([open]) .gist::after { content: ' ' attr(data-gist); font: 0.8rem var(--mono); }
.text, dd, pre { white-space: pre-wrap; }
code, pre, .call, :is(.tool, .for-model) .text { font: 0.8rem/1.5 var(--mono); }
pre, .call, .tool .text { padding: 0.4rem 0.6rem; border-radius: 6px; background: var(--shade); }
dt, .note { color: var(--faint); }
dd { margin-left: 1rem; }
.note { font-size: 0.85rem; }
.attachment { width: fit-content; padding: 0 0.6rem; border: 1px solid var(--rule); border-radius: 1rem; font-size: 0.8rem; }
.body figure { display: inline-block; max-width: 100%; margin: 0.3rem 0.5rem 0 0; vertical-align: top; }
figure .attachment { margin: 0; padding: 0; border: 0; color: var(--faint); }
img { display: block; max-width: 100%; height: auto; max-height: 18rem; object-fit: scale-down; object-position: left; cursor: zoom-in; }
img.large { max-height: none; cursor: zoom-out; }

.plus { color: var(--green); }
.minus { color: var(--alarm); }
.diff { padding-inline: 0; }
.diff > * { display: block; padding: 0 0.6rem 0 calc(0.6rem + 2ch); text-decoration: none; }
.diff > ::before { float: left; margin-left: -2ch; }
.diff ins, .hljs-addition { background: color-mix(in srgb, var(--green) 16%, transparent); }
.diff del, .hljs-deletion { background: color-mix(in srgb, var(--alarm) 14%, transparent); }
.diff ins::before { content: '+'; color: var(--green); }
.diff del::before { content: '−'; color: var(--alarm); }
.hljs-keyword, .hljs-type, .hljs-name, .hljs-selector-tag { color: light-dark(#b3266b, #ff9bc5); }
.hljs-string, .hljs-regexp { color: var(--green); }
.hljs-number, .hljs-literal, .hljs-attr, .hljs-attribute, .hljs-variable, .hljs-symbol { color: var(--accent); }
.hljs-title, .hljs-section, .hljs-built_in, .hljs-selector-class { color: light-dark(#7443d0, #c4abff); }
.hljs-comment, .hljs-meta, .dim { color: var(--faint); }
.hljs-subst { color: var(--ink); }
/* A terminal's colours are made for a black screen. Each keeps its hue, and gets a lightness that can be read here. */
.fg { color: light-dark(oklch(from var(--fg) min(l, 0.52) c h), oklch(from var(--fg) max(l, 0.75) c h)); }
.bg { background: rgb(from var(--bg) r g b / 0.25); color: var(--ink); }
.bold { font-weight: 700; }
.italic { font-style: italic; }
.underline { text-decoration: underline; }
.strikethrough { text-decoration: line-through; }

.prose, .wide { overflow: auto hidden; }
.prose :not(pre) > code { padding: 0.1em 0.3em; border-radius: 4px; background: var(--shade); }
.file { color: var(--accent); text-decoration: underline dotted; cursor: help; }
.task { list-style: none; }
.task input { margin: 0 0.45em 0 -1.3em; vertical-align: -0.1em; }
math { font-family: 'Cambria Math', 'STIX Two Math', 'Noto Sans Math', math; font-size: 1.1em; overflow-wrap: normal; }
.wide > math { padding-block: 0.3em; }
.tml-prime { font-feature-settings: 'ssty'; }
.tml-left { text-align: left; text-align: -webkit-left; }
.tml-right { text-align: right; text-align: -webkit-right; }
.prose > * { margin: 0.5rem 0 0; }
.prose > :first-child { margin-top: 0; }
.prose :is(h1, h2, h3, h4) { font-size: 1.05rem; }
.prose :is(ul, ol) { padding-inline-start: 1.5rem; }
.prose blockquote, .assistant details > .prose { padding-left: 0.8rem; border-left: 3px solid var(--rule); color: var(--faint); }
.prose table { border-collapse: collapse; overflow-wrap: normal; }
.prose :is(th, td) { padding: 0.2rem 0.6rem; border: 1px solid var(--rule); }

@media screen { .many > :not(.user, .near) { content-visibility: auto; contain-intrinsic-block-size: auto 5rem; } }
@media (max-width: 34rem) { body { padding: 0 0.7rem; } time { display: none; } }
@media print {
  :root { color-scheme: light; --page: #fff; }
  body { min-height: 0 !important; }
  nav, .moment, .gist, .attempts ol { display: none; }
  article.marked { outline: none; }
  summary { list-style: none; }
  article header, summary { break-after: avoid; }
  .prose, .wide { overflow: visible; }
  .prose table { font-size: 0.8rem; }
  .prose :is(th, td) { padding-inline: 0.3rem; }
  td.long { overflow-wrap: anywhere; }
  tr, figure { break-inside: avoid; }
  .diff, .bg { print-color-adjust: exact; }
  .body details::details-content { content-visibility: visible; }
}
`
