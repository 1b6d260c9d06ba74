export const attempts = `
.dsh-recall-switcher {
  display: inline-flex; flex: none; align-items: center;
  font-size: var(--dsh-content-font-size-secondary, 13px); font-variant-numeric: tabular-nums;
}
.dsh-recall-switcher .dsh-recall-button { width: 24px; }
.dsh-recall-switcher .dsh-recall-button svg { width: 14px; }
.dsh-recall-switcher .dsh-recall-link { padding: 0 4px; }
.dsh-recall-switcher [aria-expanded='true'] { background: var(--dsw-alias-interactive-bg-hover); }
/* DSH shows an earlier message's bar only under the pointer, but the count is all that tells of other attempts. */
[data-chat-flow-kind] div:has(> .dsh-recall-switcher) {
  opacity: 1 !important; flex-wrap: wrap; justify-content: flex-end; height: auto; row-gap: 0;
}
/* On a phone the bar has no room for both the count and the clock. The list of attempts gives the time. */
@media (max-width: 480px) {
  [data-chat-flow-kind] [data-clock]:has(> .dsh-recall-switcher) { column-gap: 2px; }
  [data-clock] > span:first-child:has(+ .dsh-recall-switcher) { display: none; }
}
.dsh-recall-under {
  display: flex; flex-wrap: wrap; align-items: center; justify-content: flex-end; margin: 2px 0 0; text-align: end;
  color: var(--dsw-alias-label-tertiary); font-size: var(--dsh-content-font-size-secondary, 13px); line-height: 20px;
}
.dsh-recall-under > :first-child { margin-left: 4px; }

/* A list leaves room for its message above it, and the composer lies over the end of the chat. */
[data-chat-flow-kind]:has(.dsh-recall-attempts), .dsh-recall-attempts {
  scroll-margin-block: 8px calc(var(--dsh-composer-height, 152px) + 8px);
}
.dsh-recall-attempts {
  max-height: max(120px, 100dvh - var(--dsh-composer-height, 152px) - 200px); overflow-y: auto;
  box-sizing: border-box; max-width: 560px; margin: 6px 0 6px auto; padding: 4px; list-style: none;
  border: 1px solid var(--dsw-alias-border-l2); border-radius: 12px; container-type: inline-size;
  font-size: var(--dsh-content-font-size, 14px); line-height: 22px;
}
.dsh-recall-attempt {
  display: grid; grid-template-columns: auto minmax(0, 1fr) auto auto; align-items: center; column-gap: 10px;
  width: 100%; padding: 7px 10px; border: none; border-radius: 8px;
  background: transparent; color: var(--dsw-alias-label-tertiary); font: inherit; text-align: start; cursor: pointer;
}
.dsh-recall-attempt:hover { background: var(--dsw-alias-interactive-bg-hover); }
.dsh-recall-attempt[aria-expanded='true'] svg { transform: rotate(90deg); }
.dsh-recall-attempt-number { font-variant-numeric: tabular-nums; }
.dsh-recall-attempt-words {
  overflow: hidden; white-space: nowrap; text-overflow: ellipsis; color: var(--dsw-alias-label-primary);
}
.dsh-recall-attempt[aria-current] .dsh-recall-attempt-words { font-weight: 500; }
.dsh-recall-attempt-facts { font-size: var(--dsh-content-font-size-secondary, 13px); }
.dsh-recall-attempt-facts > * { display: inline-block; }
@container (max-width: 400px) {
  .dsh-recall-attempt { grid-template-columns: auto minmax(0, 1fr) auto; }
  .dsh-recall-attempt-facts { grid-area: 2 / 2; }
}
.dsh-recall-attempts .dsh-recall-transcript { max-height: none; margin: 0; padding: 6px 10px; border: none; }
/* On the left, clear of "Back to bottom". */
.dsh-recall-attempt-footer { display: flex; padding: 6px 10px 8px; }
`
