/** The marks of what is dropped, the buttons in a tool's row, and the view of what fills the context. */
export const drop = `
.dsh-recall-mark .dsh-recall-notice-title { color: inherit; }
.dsh-recall-mark .dsh-recall-notice-actions { margin-left: 2px; }
.dsh-recall-mark .dsh-recall-notice-actions::after { min-width: 0; }
.dsh-recall-mark .dsh-recall-switcher { margin-left: 8px; }
.dsh-recall-mark .dsh-recall-switcher svg { margin: 0; }
.dsh-recall-mark .dsh-recall-attempts { margin-left: 0; }
.dsh-recall-mark:not([data-kind='turn']) { padding-block: 2px; font-size: var(--dsh-content-font-size-secondary, 13px); }
.dsh-recall-mark:not([data-kind='turn']) .dsh-recall-notice-actions { flex: none; }
.dsh-recall-mark:not([data-kind='turn']) .dsh-recall-notice-actions::after { display: none; }
:is([data-chat-flow-kind='user'], [data-chat-flow-kind='steering']) .dsh-recall-mark :is(.dsh-recall-notice-line, .dsh-recall-shown) { justify-content: flex-end; }
.dsh-recall-shown { display: flex; flex-wrap: wrap; gap: 8px; }
.dsh-recall-shown > pre { flex: 1 0 100%; box-sizing: border-box; }
.dsh-recall-shown > img { min-width: 48px; max-width: min(240px, 100%); max-height: 240px; object-fit: contain; margin: 4px 0; border-radius: 12px; }
.dsh-recall-thumbnail { flex: none; width: 16px; height: 16px; border-radius: 3px; object-fit: cover; }
.dsh-recall-line-icon :is(path, circle) { stroke: currentColor; stroke-width: 1.1; stroke-linecap: round; }

.dsh-recall-tool { display: grid; grid-template-columns: minmax(0, 1fr) auto; align-items: start; }
.dsh-recall-tool > * { grid-column: 1; }
.dsh-recall-tool > .dsh-recall-tool-buttons { display: flex; grid-area: 1 / 2; }
.dsh-recall-tool-buttons .dsh-recall-button { width: 24px; height: 24px; outline-offset: -2px; }
.dsh-recall-tool > .dsh-recall-mark { padding-left: 21px; }
@media (hover: hover) {
  .dsh-recall-tool:not(:hover, :focus-within) > .dsh-recall-tool-buttons:not(:has([aria-expanded='true'])) { opacity: 0; }
}

.dsh-recall-context-button { display: inline-flex; flex: none; align-self: center; }
.dsh-recall-context-button .dsh-recall-button { width: 24px; height: 22px; }
.dsh-recall-context-button .dsh-recall-button svg { width: 14px; }
[role='dialog'].dsh-recall-viewer-context { width: min(720px, 100%); height: min(640px, 100%); }
.dsh-recall-context { margin: 0; padding: 0; list-style: none; }
.dsh-recall-context label {
  display: flex; align-items: center; gap: 12px; padding: 7px 10px; border-radius: 12px; cursor: pointer; scroll-margin: 4px;
}
.dsh-recall-context label:is(:hover, :has(:focus-visible)) { background: var(--dsw-alias-interactive-bg-hover); }
.dsh-recall-context input { flex: none; width: 16px; height: 16px; margin: 0; accent-color: var(--dsw-alias-label-primary); scroll-margin: 24px; }
.dsh-recall-context input:focus-visible { outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: 2px; }
.dsh-recall-context input[aria-disabled] { opacity: 0.4; }
.dsh-recall-context .dsh-recall-thumbnail { width: 36px; height: 36px; border-radius: 8px; }
.dsh-recall-context-words { flex: 1; min-width: 0; }
.dsh-recall-context-words > * { display: block; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.dsh-recall-context small { color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 18px; }
.dsh-recall-context-size { display: grid; flex: none; grid-template-columns: 1fr auto; align-items: baseline; gap: 4px 0; width: 96px; font-variant-numeric: tabular-nums; }
.dsh-recall-context-bar { grid-column: 1 / -1; height: 4px; overflow: hidden; border-radius: 2px; background: var(--dsw-alias-border-l2); }
.dsh-recall-context-bar > span { display: block; min-width: 2px; height: 100%; background: var(--dsw-alias-state-business-primary); }
.dsh-recall-context-more { display: block; margin: 8px auto; }
.dsh-recall-viewer-actions > .dsh-recall-context-status { flex: 1; color: var(--dsw-alias-label-secondary); font-size: 13px; }
.dsh-recall-context-status .dsh-recall-link { color: var(--dsw-alias-state-business-primary); }
@media (max-width: 720px) {
  .dsh-recall-context label { gap: 8px; padding-inline: 6px; }
  .dsh-recall-context-size { width: 76px; }
  .dsh-recall-viewer-actions > .dsh-recall-context-status { flex-basis: 100%; }
}
`
