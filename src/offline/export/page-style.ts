/** The exported page's style sheet. An element's `--tone` is the colour of its role, or of its kind of change. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f6f3, #14161a);
  --card: light-dark(#ffffff, #1d2026);
  --ink: light-dark(#1d2026, #e6e8ec);
  --faint: light-dark(#666c78, #979fad);
  --rule: light-dark(#e1e2e0, #30343d);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
  scroll-padding: 12rem 0 1.5rem;
}
.user { --tone: light-dark(#2b5fd9, #82a8ff); }
.assistant { --tone: light-dark(#4b5566, #b4bdcc); }
.tool, .context, .system { --tone: var(--faint); }
.recall { --tone: light-dark(#c8372d, #ff8d80); }
.undo { --tone: light-dark(#1c7d4d, #63d19a); }
.compaction { --tone: light-dark(#9a6400, #ecb84f); }
.cut, .edit { --tone: light-dark(#8a3fc7, #cf9bff); }
.by-recall { --remover: light-dark(#c8372d, #ff8d80); }
.by-undo { --remover: light-dark(#1c7d4d, #63d19a); }
.by-compaction { --remover: light-dark(#9a6400, #ecb84f); }
.by-cut, .by-edit { --remover: light-dark(#8a3fc7, #cf9bff); }

* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 56rem; padding: 0 1rem; background: var(--page); color: var(--ink);
  font: 15px/1.55 system-ui, sans-serif; overflow-wrap: anywhere; }
header { padding: 1.75rem 0 0.75rem; }
h1 { margin: 0; font-size: 1.5rem; line-height: 1.25; letter-spacing: -0.01em; }
header p, footer { margin: 0.3rem 0 0; color: var(--faint); font-size: 0.85rem; }
footer { padding: 1.5rem 0 2rem; }

nav { position: sticky; top: 0; z-index: 1; margin-bottom: 1rem; padding: 0.75rem 0 0.6rem;
  background: var(--page); border-bottom: 1px solid var(--rule); }
.track { position: relative; cursor: ew-resize; touch-action: pan-y; user-select: none; border-radius: 4px; }
.track > svg { display: block; overflow: visible; }
.track input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; pointer-events: none; }
.track:has(:focus-visible) { outline: 2px solid var(--faint); outline-offset: 4px; }
.cursor { overflow: visible; fill: var(--page); stroke: var(--ink); stroke-width: 2; }
.tick, .band rect { fill: var(--tone); }
.tick { rx: 2px; }
.tick.gone { opacity: 0.3; }
.tick.later { opacity: 0.12; }
.band .wash { opacity: 0.11; }
.band.later { opacity: 0.3; }
.band text { fill: var(--page); font-size: 11px; font-weight: 600; }
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: 0.3rem; margin-top: 0.8rem; font-size: 0.85rem; }
.controls button { width: 2rem; height: 1.8rem; padding: 0; border: 1px solid var(--rule); border-radius: 6px;
  background: var(--card); color: inherit; font-size: 1.1rem; line-height: 1; cursor: pointer; }
.controls output { flex: 1 1 12rem; margin-left: 0.4rem; font-weight: 600; font-variant-numeric: tabular-nums; }
.controls label { display: flex; align-items: center; gap: 0.25rem; color: var(--faint); cursor: pointer; }

.entry { margin: 0 0 0.5rem; padding: 0.55rem 0.85rem; border: 1px solid var(--rule); border-radius: 10px; background: var(--card); }
.entry.user, .entry.change { border-color: color-mix(in srgb, var(--tone) 35%, var(--card));
  background: color-mix(in srgb, var(--tone) 7%, var(--card)); }
.entry.user { margin-top: 1rem; }
.entry:is(.tool, .context, .system) { padding-block: 0.35rem; background: none; font-size: 0.85rem; }
.entry.now { box-shadow: 0 0 0 1px var(--tone); border-color: var(--tone); }
main .later, .entry.gone { display: none; }
.show-removed .entry.gone:not(.by-rewrite) { display: block; margin: 0 0 0.5rem 1.25rem; border: 1px dashed var(--remover);
  color: var(--faint); background: repeating-linear-gradient(135deg, transparent 0 7px,
  color-mix(in srgb, var(--remover) 9%, transparent) 7px 9px); }
.head { display: flex; align-items: baseline; gap: 0.5rem; color: var(--faint); font-size: 0.78rem; }
h2 { flex: none; margin: 0; color: var(--tone); font-size: 0.82rem; }
.source { flex: 1; }
.place { flex: none; font-variant-numeric: tabular-nums; }
.entry p { margin: 0.2rem 0 0; }
.text, .call { white-space: pre-wrap; }
.call, .tool .text, :is(.recall, .undo, .cut) > .text { font: 0.8rem/1.5 var(--mono); }
.entry .call { max-height: 12rem; margin-top: 0.35rem; padding: 0.4rem 0.6rem; overflow: auto; border-radius: 6px; background: var(--page); }
.note { color: var(--faint); font-style: italic; }
.attachment { width: fit-content; padding: 0 0.6rem; border: 1px solid var(--rule); border-radius: 1rem; font-size: 0.8rem; }
.attachment span { color: var(--faint); }
summary { overflow: hidden; color: var(--faint); font-size: 0.85rem; text-overflow: ellipsis; white-space: nowrap; cursor: pointer; }
ol { margin: 0.4rem 0 0; padding: 0; list-style: none; }
li { margin-top: 0.4rem; padding-left: 0.7rem; border-left: 2px solid var(--rule); }
li > b { color: var(--faint); font-size: 0.78rem; }

@media (max-width: 34rem) { body { padding: 0 0.7rem; } time { display: none; } .controls { font-size: 0.78rem; } }
@media print { nav { position: static; } }
`
