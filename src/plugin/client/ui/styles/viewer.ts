/** The window for reading, the tree in it, and an attempt's changes wherever they are shown. */
export const viewer = `
[role='dialog'].dsh-recall-viewer {
  box-sizing: border-box; width: min(1120px, 100%); height: min(760px, 100%); max-height: 100%; padding-bottom: 20px;
}
[role='dialog'].dsh-recall-viewer-changes { width: min(760px, 100%); height: auto; }
.dsh-recall-viewer-content { flex: 1; min-height: 0; }
[role='dialog'] .dsh-recall-viewer-content > :last-child { display: flex; flex: 1; flex-direction: column; min-height: 0; margin-top: 0; }
.dsh-recall-viewer-body {
  display: flex; flex: 1; flex-direction: column; gap: 12px; min-height: 0;
  color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px;
}
.dsh-recall-changes :is(p, h4), .dsh-recall-compare > p, .dsh-recall-viewer-actions p { margin: 0; }
.dsh-recall-changes h4 { color: var(--dsw-alias-label-tertiary); font-size: 13px; font-weight: 400; }
.dsh-recall-viewer-actions { display: flex; flex-wrap: wrap; align-items: center; justify-content: flex-end; gap: 8px; }
.dsh-recall-viewer-actions [aria-disabled] { opacity: 0.4; cursor: default; }
.dsh-recall-pane { flex: 1; min-height: 0; overflow-y: auto; overscroll-behavior: contain; border-radius: 8px; outline-offset: -2px; }
.dsh-recall-pane .dsh-recall-transcript { max-height: none; margin: 0; padding: 0; border: none; overflow: visible; }
/* In the dark theme, DSH's bubble has the colour of a dialog. */
.dsh-recall-pane .dsh-recall-transcript [data-role='user'] {
  background: color-mix(in srgb, var(--dsw-alias-state-business-primary) 12%, transparent);
}
.dsh-recall-failed { color: var(--dsw-alias-state-error-primary); font-style: normal; }

.dsh-recall-tree { display: grid; flex: 1; grid-template: minmax(0, 1fr) / minmax(0, 5fr) minmax(0, 7fr); gap: 16px; min-height: 0; }
.dsh-recall-tree > .dsh-recall-status { place-self: center; }
.dsh-recall-tree-list, .dsh-recall-reader { display: flex; flex-direction: column; gap: 10px; min-width: 0; min-height: 0; }
.dsh-recall-tree-list > :first-child { flex: none; box-sizing: border-box; width: 100%; }
.dsh-recall-tree-list input::placeholder { color: var(--dsw-alias-label-tertiary); }
.dsh-recall-reader { padding-left: 16px; border-left: 1px solid var(--dsw-alias-border-l2); }
.dsh-recall-reader > [role='tablist'] { flex: none; align-self: flex-start; }
.dsh-recall-reader .dsh-recall-link[aria-selected='true'] { background: var(--dsw-alias-interactive-bg-hover); }
.dsh-recall-tree-list ol { flex: 1; margin: 0; padding: 0; overflow-y: auto; overscroll-behavior: contain; list-style: none; outline: none; }
.dsh-recall-tree-list li {
  display: flex; gap: 8px; box-sizing: border-box; height: 76px; padding: 0 10px 0 6px; border-radius: 12px; cursor: pointer;
  content-visibility: auto; contain-intrinsic-size: auto 76px;
}
.dsh-recall-tree-list li:is(:hover, [aria-selected='true']) { background: var(--dsw-alias-interactive-bg-hover); }
.dsh-recall-tree-list ol:focus-visible [aria-selected='true'] { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: -2px; }
.dsh-recall-tree-list li > svg { flex: none; }
.dsh-recall-tree-list li > svg path { fill: none; stroke: var(--dsw-alias-border-l4); stroke-width: 1.5; }
.dsh-recall-tree-list li > svg circle { fill: var(--dsw-alias-bg-layer-2); stroke: var(--dsw-alias-label-tertiary); stroke-width: 1.5; }
.dsh-recall-tree-list li[aria-current] > svg circle { fill: var(--dsw-alias-state-business-primary); stroke: var(--dsw-alias-state-business-primary); }
.dsh-recall-tree-list li > div { flex: 1; min-width: 0; padding-top: 8px; white-space: nowrap; }
.dsh-recall-tree-prompt, .dsh-recall-tree-facts { display: flex; align-items: baseline; overflow: hidden; }
.dsh-recall-tree-prompt span, .dsh-recall-tree-reply, .dsh-recall-tree-facts [data-fact='model'] { overflow: hidden; text-overflow: ellipsis; }
.dsh-recall-tree-prompt span { flex: 1; }
.dsh-recall-tree-prompt em { margin-left: 8px; font-size: 12px; font-style: normal; }
.dsh-recall-tree-prompt em:not([class]) { color: var(--dsw-alias-label-tertiary); }
.dsh-recall-tree-current { color: var(--dsw-alias-state-business-primary); }
.dsh-recall-tree-reply { color: var(--dsw-alias-label-secondary); font-size: 13px; line-height: 20px; }
.dsh-recall-tree-facts { color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 18px; }
.dsh-recall-tree-facts > * + *::before { content: '·'; margin: 0 5px; }

.dsh-recall-compare { display: grid; flex: 1; grid-template: auto minmax(0, 1fr) / repeat(2, minmax(0, 1fr)); gap: 8px 16px; min-height: 0; }
.dsh-recall-compare > p { grid-column: 1 / -1; }
.dsh-recall-compare > section { display: flex; flex-direction: column; gap: 12px; min-height: 0; }
.dsh-recall-compare > section + section { padding-left: 16px; border-left: 1px solid var(--dsw-alias-border-l2); }
.dsh-recall-compare select {
  flex: none; width: 100%; height: 32px; padding: 0 30px 0 10px; appearance: none; outline: none; cursor: pointer;
  border: 1px solid var(--dsw-alias-border-l2); border-radius: 10px; color: inherit; font: inherit; text-overflow: ellipsis;
  background: var(--dsw-alias-bg-layer-2) right 10px center no-repeat
    url("data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='12' height='12'%3E%3Cpath d='m2 4 4 4 4-4' fill='none' stroke='%2381858c'/%3E%3C/svg%3E");
}
.dsh-recall-compare select:focus-visible { border-color: var(--dsw-alias-state-business-primary); outline: none; }
.dsh-recall-compare .dsh-recall-pane > h3 {
  margin: 16px 0 4px; padding-top: 12px; border-top: 1px solid var(--dsw-alias-border-l2); font-size: 14px; font-weight: 500;
}

@media (min-width: 721px) {
  .dsh-recall-viewer:not(.dsh-recall-viewer-compare) [data-action='back'] { display: none; }
}
@media (max-width: 720px) {
  [role='dialog'] .dsh-recall-viewer-content > :last-child { padding-inline: 12px; }
  [role='dialog'] .dsh-recall-viewer-content > :first-child { padding: 16px 8px 8px 14px; }
  .dsh-recall-tree { grid-template-columns: minmax(0, 1fr); }
  .dsh-recall-tree > * { grid-area: 1 / 1; }
  .dsh-recall-reader { padding: 0; border: none; }
  .dsh-recall-viewer-tree :is(.dsh-recall-reader, .dsh-recall-viewer-actions), .dsh-recall-viewer-attempt .dsh-recall-tree-list { display: none; }
  .dsh-recall-viewer-actions > button { flex: 1 1 auto; }
  .dsh-recall-compare { grid-template: auto repeat(2, minmax(0, 1fr)) / minmax(0, 1fr); }
  .dsh-recall-compare > section + section { padding: 10px 0 0; border-left: none; border-top: 1px solid var(--dsw-alias-border-l2); }
}

.dsh-recall-disclosure {
  display: flex; align-items: center; gap: 6px; width: 100%; min-height: 24px; padding: 0; border: none; border-radius: 6px;
  background: none; color: inherit; font: inherit; text-align: start; white-space: nowrap; cursor: pointer; outline-offset: -2px;
}
.dsh-recall-disclosure > svg { flex: none; width: 16px; height: 16px; }
.dsh-recall-disclosure > svg:first-child { width: 14px; height: 14px; color: var(--dsw-alias-label-tertiary); }
.dsh-recall-disclosure[aria-expanded='true'] > svg:first-child { transform: rotate(90deg); }
.dsh-recall-disclosure > span { overflow: hidden; text-overflow: ellipsis; }
.dsh-recall-output {
  max-height: 200px; margin: 4px 0; padding: 8px 12px; overflow: auto; border-radius: 8px;
  background: var(--dsw-alias-markdown-code-block); color: var(--dsw-alias-label-secondary);
  font: 12px/18px var(--ds-font-family-code, monospace); white-space: pre-wrap; overflow-wrap: anywhere;
}
.dsh-recall-output[data-error] { color: var(--dsw-alias-state-error-primary); }
div.dsh-recall-diff { margin: 4px 0; }

[role='dialog'].dsh-recall-dialog:has(.dsh-recall-stays-head [aria-expanded='true']) { width: min(760px, 100%); }
.dsh-recall-stays-head, .dsh-recall-changes-head { display: flex; align-items: center; justify-content: space-between; gap: 8px; }
.dsh-recall-stays-head .dsh-recall-link { margin: -2px -8px -2px 0; color: var(--dsw-alias-state-business-primary); font-size: 13px; }
.dsh-recall-attempt-footer { flex-wrap: wrap; align-items: center; gap: 4px; font-size: 13px; }
.dsh-recall-changes { display: flex; flex-direction: column; gap: 8px; }
.dsh-recall-changes-head { min-height: 28px; padding: 2px 2px 0 0; }
.dsh-recall-changes .dsh-recall-aside code { color: var(--dsw-alias-label-secondary); font: 12px var(--ds-font-family-code, monospace); white-space: nowrap; user-select: all; }
.dsh-recall-changes .dsh-recall-group ul { margin: 0; }
.dsh-recall-changes .dsh-recall-group li { white-space: pre-wrap; overflow-wrap: anywhere; }
.dsh-recall-files { display: flex; flex-direction: column; gap: 8px; margin: 0; padding: 0; list-style: none; }
/* A note on a file stands between its name and its diff. */
.dsh-recall-files > li { display: flex; flex-direction: column; }
.dsh-recall-files > li > .dsh-recall-diff { order: 1; }
/* A long path loses its start, and keeps the file's name. */
.dsh-recall-file-path { direction: rtl; }
.dsh-recall-disclosure > .dsh-recall-file-facts {
  display: flex; flex: none; gap: 6px; margin-left: auto; color: var(--dsw-alias-label-tertiary); font-size: 12px;
}
.dsh-recall-file-facts > * { font-family: var(--ds-font-family-code, monospace); text-decoration: none; }
.dsh-recall-file-facts ins { color: var(--dsw-alias-state-success-primary); }
.dsh-recall-file-facts del { color: var(--dsw-alias-state-error-primary); }
.dsh-recall-gap { color: var(--dsw-alias-state-warn-label); font-size: 13px; line-height: 20px; }
`
